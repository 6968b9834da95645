-- What the body of an op in templates/library/ makes its nodes with.

local calls = require("graph.calls")
local engines = require("engines")
local formula = require("indexed.formula")
local indexed = require("indexed.nodes")
local new_entry = require("manifest.entry")
local nodes = require("graph.nodes")
local operands = require("graph.operands")
local polynomials = require("lib.polynomials")
local shapes = require("lib.shapes")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local Kit = {}
Kit.__index = Kit

-- The size must not be negative.
function Kit:require(size, message)
  self.trace:require(size, message)
end

function Kit:require_equal(a, b, message)
  self:require(a - b, message)
  self:require(b - a, message)
end

-- If it `may_repeat`, any axis but the last may be 1.
function Kit:require_shape(node, what, wanted, may_repeat)
  local message = ("its %s should have the shape %s"):format(what, shapes.format(wanted))
  if not node or node.shape.leading or #node.shape ~= #wanted then
    shapes.fail("%s", message)
  end
  for place, extent in ipairs(node.shape) do
    if not (may_repeat and extent == 1 and place < #wanted) then
      self:require_equal(extent, wanted[place], message)
    end
  end
end

function Kit.require_rank(_, shape)
  if shape.leading then
    shapes.fail("it needs to know the rank of its input; state the axes of the pipeline's inputs")
  end
end

-- The extents of a node's last axes.
function Kit.axes(_, node, count, what)
  if #node.shape >= count then
    return table.unpack(shapes.last_axes(node.shape, count))
  elseif node.shape.leading then
    shapes.fail("it takes %s, but got %s; state the axes of the pipeline's inputs", what, nodes.format(node))
  end
  shapes.fail("it takes %s, but got %s", what, nodes.format(node))
end

function Kit:view(name, node, options)
  return calls.add_view(self.trace, name, { node }, options, self.label)
end

-- A view of several nodes.
function Kit:join(name, list, options)
  return calls.add_view(self.trace, name, list, options, self.label)
end

-- One of an engine's `inner_ops`. `fields` are its node's.
function Kit:inner_op(op, signature, inputs, fields)
  return self.trace:add(util.merged({ kind = "op", op = op, signature = signature, inputs = inputs,
    type = signature.output, label = self.label }, fields))
end

-- A size, as a kernel's argument.
function Kit:scalar(size, type)
  return operands.read(self.trace, size, type)
end

-- A built-in op on nodes and numbers.
function Kit:op(name, ...)
  local arguments = table.pack(...)
  for index, argument in ipairs(arguments) do
    if nodes.is_node(argument) then
      arguments[index] = tensors.new(argument)
    end
  end
  return calls.op(self.trace, engines.ops[name], nil, arguments)
end

function Kit:constant(values, type)
  return self.trace:add(nodes.constant(values, type))
end

-- The i64 [4] in which a kernel reports bad data, and the size by which it names this node there.
function Kit:fault()
  local node = self.trace:add({ kind = "fault", type = types.i64, shape = { 4 }, label = self.label })
  return node, polynomials.atom("site " .. node.label,
    { kind = "site", label = node.label, operands = {}, low = -math.huge, high = math.huge })
end

-- The fields as a manifest would have them.
local function declaration(inputs, fields, with)
  local given = util.merged(fields, { params = {}, sizes = {} })
  local input_types = util.merged(util.types_of(inputs), { fields.first_type })
  given.inputs = util.map(input_types, function(type, index) return type.name .. " " .. fields.inputs[index] end)
  for _, label in ipairs(util.sorted_keys(with)) do
    if nodes.is_scalar(with[label]) then
      table.insert(given.params, with[label].type.name .. " " .. label)
    else
      table.insert(given.sizes, label)
    end
  end
  return given
end

local function add_words(value, words)
  if type(value) ~= "table" then
    table.insert(words, tostring(value))
  elseif value.id then -- A type.
    table.insert(words, value.name)
  else
    for _, key in ipairs(util.sorted_keys(value)) do
      table.insert(words, key)
      add_words(value[key], words)
    end
    table.insert(words, ".")
  end
  return words
end

local formulas_read = {}

-- A model repeats its ops, and reading a formula is most of a call's cost. The caller may set the result's fields.
local function read_formula(label, given)
  local key = table.concat(add_words(util.merged(given, { work = false }), {}), "\0")
  if not formulas_read[key] then
    local entry = new_entry({ file = "library", lines = {} }, 1, label, given)
    formulas_read[key] = formula.read(entry, given.combine ~= nil)
  end
  return util.merged(formulas_read[key], { inputs = util.merged(formulas_read[key].inputs) })
end

function Kit:bind_axes(input, node, named)
  for place, extent in ipairs({ self:axes(node, #input.axes, input.text) }) do
    local axis = input.axes[place]
    if not math.type(axis) then
      named[axis] = named[axis] or extent
    end
    if shapes.differ(extent, named[axis] or axis) then
      shapes.fail("it takes %s, but got %s", input.text, nodes.format(node))
    end
  end
end

-- An indexed op, with a manifest's fields. Its inputs leave out their types, and its sizes and parameters are those of
-- `with`. It may also have:
--
--   inputs_are   further fields of its inputs
--   long         the sizes that are not ints
--   factors      a let for each of two coordinates `across`. The total is then the mean that their product weighs
--   factors_vary_by  the coordinates that those lets read. Channels share one weight, so none of them is the channel
--   is_in_range  its expression is a float that needs only rounding to the nearest to fit its narrow output
--   work         further fields of the node's work: the `line` that templates/index/helpers/lines.lua describes, or
--                the template of a `prologue` for each element
function Kit:formula(inputs, fields, with)
  local read, named = read_formula(self.label, declaration(inputs, fields, with)), util.merged(with)
  read.long, read.is_in_range = fields.long, fields.is_in_range
  read.factors, read.factors_vary_by = fields.factors, fields.factors_vary_by
  for index, input in ipairs(read.inputs) do
    read.inputs[index] = util.merged(input, (fields.inputs_are or {})[input.label] or {})
    self:bind_axes(input, inputs[index], named)
  end
  return indexed.add_formula(self.trace, self.label, read, inputs, named, fields.work or {})
end

-- The same, for a formula that only moves the elements of its first input, and so keeps their bits.
function Kit:rearrange(inputs, fields, with)
  local type = inputs[1].type
  local bits = type
  if type.compute ~= type or type.class == "complex" then
    bits = types.integer(type.size, false)
  end
  local result = self:formula(inputs, util.merged(fields, { first_type = bits, output = bits.name }), with)
  result.type = type
  return result
end

-- The last axes of `node` become `extents`, with the widths `before` it holding the scalar `value`.
function Kit:pad(node, before, extents, value)
  return (indexed.add(self.trace, self.label, { node }, { kind = "pad", before = before, mode = 0, value = value,
    input_extents = { shapes.last_axes(node.shape, #extents) },
    outputs = { { type = node.type, extents = extents } } }))
end

local function extents_of(item)
  return { table.unpack(item, 3) }
end

-- A kernel with a `template` of its own, in which * stands for cpu or gpu, and which takes the `settings`. Each item of
-- `inputs` is { label, node, extents... }, each of `outputs` is { label, type, extents... }, and each of `loops`,
-- outermost first, is { label, extent }. The template knows the sizes and scalars of `with` by name. The extents
-- `across` multiply to about the operations of one task, which keeps launches short. A small task needs none.
function Kit:task(task)
  local loops = task.loops or { { "task", 1 } }
  local items = util.joined(util.joined({ task.outputs[1] }, task.inputs), { table.unpack(task.outputs, 2) })
  return indexed.add(self.trace, self.label, util.column(task.inputs, 2), {
    kind = "task", template = task.template, settings = task.settings, named = task.with,
    loops = util.column(loops, 2), across = task.across,
    input_extents = util.map(task.inputs, extents_of),
    labels = { loops = util.column(loops, 1), operands = util.column(items, 1) },
    outputs = util.map(task.outputs, function(item) return { type = item[2], extents = extents_of(item) } end),
  })
end

return function(trace, label)
  return setmetatable({ trace = trace, label = label }, Kit)
end

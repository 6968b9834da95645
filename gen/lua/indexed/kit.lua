-- What the body of an op in templates/library/ makes its nodes with.

local calls = require("pipeline.calls")
local engines = require("engines")
local formula = require("indexed.formula")
local indexed = require("indexed.nodes")
local new_entry = require("manifest.entry")
local nodes = require("pipeline.nodes")
local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")
local views = require("pipeline.views")

local Kit = {}
Kit.__index = Kit

-- The size must not be negative. If only a plan can tell, its message lists the sizes.
function Kit:require(size, message)
  if not math.type(size) then
    self.add_check(size, message)
  elseif size < 0 then
    shapes.fail("%s", message)
  end
end

function Kit:require_equal(a, b, message)
  if a ~= b then
    self:require(a - b, message)
    self:require(b - a, message)
  end
end

-- The extents of a node's last axes.
function Kit.axes(_, node, count, what)
  local extents = indexed.last_axes(node.shape, count)
  if #extents < count then
    shapes.fail("it takes %s, but got %s%s", what, nodes.spell(node),
      node.shape.leading and "; state the axes of the pipeline's inputs" or "")
  end
  return table.unpack(extents)
end

function Kit:view(name, node, options)
  return self.add({ kind = "view", name = name, inputs = { node }, type = node.type, options = options,
    shape = views[name].shape({ node.shape }, options), label = self.label })
end

-- A built-in op on nodes and numbers.
function Kit:op(name, ...)
  local arguments = table.pack(...)
  for index, argument in ipairs(arguments) do
    arguments[index] = type(argument) == "table" and rawget(argument, "serial") and nodes.value(argument) or argument
  end
  return calls.op(self.add, engines.ops[name], nil, arguments)
end

function Kit:constant(values, type)
  return self.add(nodes.constant(values, type))
end

local function is_scalar(value)
  return type(value) == "table" and rawget(value, "is_scalar")
end

-- An indexed op, with a manifest's fields. Its inputs leave out their types, and its sizes and parameters are those of
-- `with`. It may also have:
--
--   inputs_are   further fields of its inputs
--   long         the sizes that are not ints
--   factors      a let for each of two coordinates `across`. The total is then the mean that their product weighs
--   is_in_range  its expression is a float that needs only rounding to the nearest to fit its narrow output
--   work         further fields of the node's work, such as the `line` that templates/index/helpers/lines.lua describes
function Kit:formula(inputs, fields, with)
  local given, named = util.merged(fields, { params = {}, sizes = {} }), util.merged(with)
  given.inputs = util.map(inputs, function(node, index)
    return (index == 1 and fields.first_type or node.type).name .. " " .. fields.inputs[index]
  end)
  for _, label in ipairs(util.sorted_keys(with)) do
    local value = with[label]
    table.insert(is_scalar(value) and given.params or given.sizes,
      is_scalar(value) and value.type.name .. " " .. label or label)
  end
  local read = formula.read(new_entry({ file = "library", lines = {} }, 1, self.label, given), given.combine ~= nil)
  read.long, read.factors, read.is_in_range = fields.long, fields.factors, fields.is_in_range
  for index, input in ipairs(read.inputs) do
    read.inputs[index] = util.merged(input, (fields.inputs_are or {})[input.label] or {})
    for place, extent in ipairs({ self:axes(inputs[index], #input.axes, input.text) }) do
      local axis = input.axes[place]
      named[axis] = not math.type(axis) and (named[axis] or extent) or nil
      if shapes.differ(extent, named[axis] or axis) then
        shapes.fail("it takes %s, but got %s", input.text, nodes.spell(inputs[index]))
      end
    end
  end
  return indexed.add_formula(self.add, self.label, read, inputs, named, fields.work or {})
end

-- The same, for a formula that only moves the elements of its first input, and so keeps their bits.
function Kit:rearrange(inputs, fields, with)
  local type = inputs[1].type
  local bits = type.compute == type and type.class ~= "complex" and type or types.integer(type.size, false)
  local result = self:formula(inputs, util.merged(fields, { first_type = bits, output = bits.name }), with)
  result.type = type
  return result
end

-- The last axes of `node` become `extents`, with the widths `before` it holding the scalar `value`.
function Kit:pad(node, before, extents, value)
  return (indexed.add(self.add, self.label, { node }, { kind = "pad", before = before, mode = 0, value = value,
    input_extents = { indexed.last_axes(node.shape, #extents) },
    outputs = { { type = node.type, extents = extents } } }))
end

-- A kernel with a `template` of its own, in which * stands for cpu or gpu, and which takes the `settings`. Each item of
-- `inputs` is { label, node, extents... }, each of `outputs` is { label, type, extents... }, and each of `loops`,
-- outermost first, is { label, extent }. The template knows the sizes and scalars of `with` by name.
function Kit:task(task)
  local function column(list, place)
    return util.map(list, function(item) return item[place] end)
  end
  local function extents_of(item)
    return { table.unpack(item, 3) }
  end
  local loops = task.loops or { { "task", 1 } }
  local operands = util.joined(util.joined({ task.outputs[1] }, task.inputs), { table.unpack(task.outputs, 2) })
  return indexed.add(self.add, self.label, column(task.inputs, 2), { kind = "task", template = task.template,
    settings = task.settings, named = task.with, loops = column(loops, 2),
    input_extents = util.map(task.inputs, extents_of),
    labels = { loops = column(loops, 1), operands = column(operands, 1) },
    outputs = util.map(task.outputs, function(item) return { type = item[2], extents = extents_of(item) } end) })
end

return function(add, add_check, label)
  return setmetatable({ add = add, add_check = add_check, label = label }, Kit)
end

-- Makes the nodes for one call of an op or a view. `add(fields)` makes a node of the pipeline that is being traced.

local engines = require("engines")
local host = require("host")
local nodes = require("pipeline.nodes")
local read_options = require("pipeline.options")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local storage = require("pipeline.storage")
local types = require("types")
local util = require("lib.util")

local MAX_JOINED = 4096

local calls = {}

local function shapes_of(inputs)
  return util.map(inputs, function(input) return input.shape end)
end

local function add_op(add, op, signature, inputs, fields)
  local node = util.merged({ kind = "op", op = op, signature = signature, inputs = inputs, type = signature.output,
    label = op.name, options = {}, params = {}, is_scalar = op.is_elementwise }, fields or {})
  for _, input in ipairs(inputs) do
    node.is_scalar = node.is_scalar and input.is_scalar
  end
  node.shape = op.shape and op.shape(shapes_of(inputs), node.options) or shapes.unknown()
  node.scale = op.scale_of and op.scale_of(node.options, inputs[1].type, node.type)
  return add(node)
end

local function holds_all(type, other)
  return type.class == "float" or other.class == "bool" and not type.code
    or type.class == "integer" and other.class == "integer" and type.size > other.size
      and (type.signed or not other.signed)
end

local function cast(add, node, type)
  if node.type == type then
    return node
  end
  local signature = holds_all(type, node.type) and engines.signature(engines.ops.cast, { node.type }, type)
  return signature and add_op(add, engines.ops.cast, signature, { node })
    or shapes.fail("a scalar of %s cannot stand for %s; cast it or the tensor", node.type.name, type.name)
end

local function scalar(add, fields)
  return add(util.merged({ kind = "scalar", shape = {}, is_scalar = true }, fields))
end

-- A number, a size, a scalar or a list takes the type that the op needs.
function calls.operand(add, given, type)
  local node = nodes.of(given)
  if node then
    return node.is_scalar and cast(add, node, type) or node
  elseif sizes.is_symbolic(given) then
    -- A plan refuses a size that its type cannot hold.
    local is_number = type.class == "float" or type.class == "integer"
    return cast(add, scalar(add, { size = given, type = is_number and type.compute or types.i64 }), type)
  elseif _G.type(given) == "boolean" and type == types.bool then
    shapes.fail("it got Lua's %s; == does not see a tensor's elements, so use op.equal", tostring(given))
  elseif _G.type(given) == "table" then
    return add(nodes.constant(given, type))
  end
  return scalar(add, { bits = nodes.bits(given, type), type = type })
end

-- A kernel needs an input to have a shape, so a scalar gets one that it ignores.
function calls.tensor(add, node)
  if not node.is_scalar then
    return node
  end
  local step = steps.new({ name = "first", body = "lib/steps/graph.cl", links = {}, output = node.type,
    inputs = { { type = node.type }, { type = types.u8 } } })
  return add_op(add, util.merged(engines.ops.cast, { name = "scalar" }),
    { output = node.type, family = { name = "scalar_" .. node.type.name, step = step } },
    { node, add(nodes.constant(0, types.u8)) })
end

-- The types of the operands that have one. Scalars have one only if no tensor does.
local function known_types(op, operands)
  for _, with_scalars in ipairs({ false, true }) do
    local known, last = {}, nil
    for index = 1, op.input_count do
      local node = nodes.of(operands[index])
      known[index] = node and (with_scalars or not node.is_scalar) and node.type or false
      last = index > (op.leading_bools or 0) and known[index] or last
    end
    if last then
      return known, last
    end
  end
  return util.map({ table.unpack(operands, 1, op.input_count) }, function(operand, index)
    return index <= (op.leading_bools or 0) and nodes.of(operand) and nodes.of(operand).type or false
  end), nil
end

local function built_in_signature(op, known, last, output)
  if op.needs_output and not output then
    shapes.fail('it needs an output type, as in { output = "f32" }')
  end
  local inputs = util.map(known, function(type, index)
    if type and type ~= types.bool and index <= (op.leading_bools or 0) then
      shapes.fail("its condition must be bool, but is %s", type.name)
    end
    return type or index <= (op.leading_bools or 0) and types.bool or last or types.f32
  end)
  return engines.signature(op, inputs, output)
    or shapes.fail("it does not take %s%s; it takes %s, and op.cast converts",
    util.names(inputs, ","), output and "->" .. output.name or "", util.names(op.accepts))
end

local function own_signature(overloads, known, output)
  for _, signature in ipairs(overloads) do
    local fits = output == signature.output or not output and signature.default
    for index, type in ipairs(known) do
      fits = fits and (not type or type == signature.inputs[index])
    end
    if fits then
      return signature
    end
  end
  shapes.fail("it is not declared for these types, only for %s", table.concat(util.map(overloads, function(each)
    return util.names(each.inputs, ",") .. "->" .. each.output.name
  end), " or "))
end

function calls.param(add, given, param)
  if given == nil then
    return scalar(add, { type = param.type, bits = param.default
      or shapes.fail("the parameter %s has no default, and was not given", param.label) })
  elseif type(given) == "table" and not sizes.is_symbolic(given) and not (nodes.of(given) or {}).is_scalar then
    shapes.fail("%s takes a number, a size or a parameter", param.label)
  end
  return calls.operand(add, given, param.type)
end

local function read_quant(given, type)
  local is_pair = _G.type(given) == "table" and not getmetatable(given) and #given == 2
  local step, zero = is_pair and math.type(given[1]) and given[1], is_pair and math.type(given[2]) and given[2]
  if not (type.code and step and step > 0 and zero and host.scalar_bits(zero, type.code.id)) then
    shapes.fail("quant takes { step, zero point }, for a quantised output")
  end
  return { step_bits = steps.default_bits(types.f32, step), zero_point = math.tointeger(zero) }
end

function calls.label(given)
  return (given == nil or nodes.is_label(given)) and given
    or given ~= nil and shapes.fail("a label is %s", nodes.LABEL_RULE)
    or nil
end

function calls.type(name)
  local found = types[tostring(name):lower()]
  return type(found) == "table" and found.id and found
    or shapes.fail("unknown type %q; the types are %s", tostring(name), util.names(types.all))
end

-- The input in the order in memory that the op reads best. Its later inputs are weights.
local function arranged(add, op, node, index, options)
  local order = op.input_storage and not node.shape.leading and op.input_storage(index, node.shape, options)
  return not order and node or index > 1 and storage.pack(node, order) or storage.arrange(node, order, function()
    return add_op(add, engines.ops.copy, engines.signature(engines.ops.copy, { node.type }), { node })
  end)
end

-- `overloads` are those of a user's op. A parameter hides an option of the same name, such as `output`.
function calls.op(add, op, overloads, arguments)
  local given = arguments[op.input_count + 1] or {}
  for index = 1, op.input_count do
    if arguments[index] == nil and index <= arguments.n then
      shapes.fail("input %d is nil", index)
    elseif arguments[index] == nil or arguments.n > op.input_count + 1 then
      shapes.fail("it takes %d input%s, and then maybe a table of options", op.input_count,
        op.input_count == 1 and "" or "s")
    end
  end
  local names = overloads and util.map(overloads[1].family.params, function(param) return param.label end) or {}
  local function special(name)
    return type(given) == "table" and not util.find(names, name) and rawget(given, name) or nil
  end
  local output = special("output") and calls.type(special("output"))
  local known, last = known_types(op, arguments)
  local signature = overloads and own_signature(overloads, known, output) or built_in_signature(op, known, last, output)
  local params = signature.hides_params and {} or signature.family.params
  local others = util.joined(util.map(params, function(param) return param.label end), { "output", "quant", "label" })
  local options = read_options(given, engines.options_of(op), others)
  local inputs = util.map(signature.inputs, function(type, index)
    local node = calls.operand(add, arguments[index], type)
    return op.is_elementwise and node or arranged(add, op, calls.tensor(add, node), index, options)
  end)
  return add_op(add, op, signature, inputs, { options = options, label = calls.label(special("label")),
    quant = special("quant") and read_quant(special("quant"), signature.output),
    params = util.map(params, function(param)
      return calls.param(add, rawget(given, param.label), param)
    end) })
end

function calls.view(add, name, view, arguments)
  local list = view.joins and not nodes.of(arguments[1]) and type(arguments[1]) == "table" and arguments[1]
    or { not view.joins and arguments[1] }
  local inputs = util.map(list, function(value)
    return nodes.of(value) and calls.tensor(add, nodes.of(value))
  end)
  if #inputs ~= #list or not inputs[1] or #inputs > MAX_JOINED or arguments.n > 2 then
    shapes.fail("it takes %s, and then a table of options",
      view.joins and ("a list of 1 to %d tensors"):format(MAX_JOINED) or "a tensor")
  end
  for _, input in ipairs(inputs) do
    if input.type ~= inputs[1].type then
      shapes.fail("its inputs are %s and %s; op.cast converts", inputs[1].type.name, input.type.name)
    end
  end
  local options = read_options(arguments[2] or {}, view.options, { "label" })
  return add({ kind = "view", name = name, inputs = inputs, type = inputs[1].type, options = options,
    shape = view.shape(shapes_of(inputs), options), label = calls.label(rawget(arguments[2] or {}, "label")) or name })
end

return calls

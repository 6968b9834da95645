-- Makes nodes of what a call is given: tensors, numbers, lists, sizes and parameters.

local engines = require("engines")
local nodes = require("graph.nodes")
local reals = require("lib.reals")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local operands = {}

-- `fields` may have the node's options, parameters, label and quantisation.
function operands.add_op(trace, op, signature, inputs, fields)
  local node = util.merged({ kind = "op", op = op, signature = signature, inputs = inputs, type = signature.output,
    label = op.name, options = {}, params = {} }, fields or {})
  node.is_scalar = op.is_elementwise and util.all(inputs, nodes.is_scalar)
  if op.shape then
    node.shape = op.shape(util.column(inputs, "shape"), node.options)
  else
    node.shape = shapes.unknown()
  end
  if op.scale_of then
    node.scale = op.scale_of(node.options, inputs[1].type, node.type)
  end
  return trace:add(node)
end

local function holds_all(wide, narrow)
  if wide.class == "float" then
    return true
  elseif narrow.class == "bool" then
    return not wide.quantised_as
  end
  return wide.class == "integer" and narrow.class == "integer" and wide.size > narrow.size
    and (wide.signed or not narrow.signed)
end

local function cast_scalar(trace, node, wanted)
  if node.type == wanted then
    return node
  end
  local signature = holds_all(wanted, node.type) and engines.signature(engines.ops.cast, { node.type }, wanted)
  if not signature then
    shapes.fail("a scalar of %s cannot stand for %s; cast it or the tensor", node.type.name, wanted.name)
  end
  return operands.add_op(trace, engines.ops.cast, signature, { node })
end

local function scalar(trace, fields)
  return trace:add(util.merged({ kind = "scalar", shape = {}, is_scalar = true }, fields))
end

-- A plan refuses a size that its type cannot hold.
local function of_size(trace, size, wanted)
  local held_as = types.i64
  if wanted.class == "float" or wanted.class == "integer" then
    held_as = wanted.compute
  end
  return cast_scalar(trace, scalar(trace, { size = size, type = held_as }), wanted)
end

-- A tensor keeps its type. Anything else takes the one that the op needs.
function operands.read(trace, given, wanted)
  local node = tensors.node(given)
  if node and node.is_scalar then
    return cast_scalar(trace, node, wanted)
  elseif node then
    return node
  elseif sizes.is_symbolic(given) then
    return of_size(trace, given, wanted)
  elseif reals.is_real(given) then
    return cast_scalar(trace, scalar(trace, { size = given.bits, is_real = true, type = given.type }), wanted)
  elseif type(given) == "boolean" and wanted == types.bool then
    shapes.fail("it got Lua's %s; == does not see a tensor's elements, so use op.equal", tostring(given))
  elseif type(given) == "table" then
    return trace:add(nodes.constant(given, wanted))
  end
  return scalar(trace, { bits = nodes.bits(given, wanted), type = wanted })
end

-- A kernel needs an input to have a shape, so a scalar gets one that it ignores.
function operands.as_tensor(trace, node)
  if not node.is_scalar then
    return node
  end
  local step = steps.new({ name = "first", body = "lib/steps/graph.cl", links = {}, output = node.type,
    inputs = { { type = node.type }, { type = types.u8 } } })
  local signature = { output = node.type, family = { name = "scalar_" .. node.type.name, step = step } }
  return operands.add_op(trace, util.merged(engines.ops.cast, { name = "scalar" }), signature,
    { node, trace:add(nodes.constant(0, types.u8)) })
end

function operands.read_tensor(trace, given, wanted)
  return operands.as_tensor(trace, operands.read(trace, given, wanted))
end

-- `param` has a `type`, a `label`, and maybe the bits of a `default`.
function operands.read_param(trace, given, param)
  if given == nil and not param.default then
    shapes.fail("the parameter %s has no default, and was not given", param.label)
  elseif given == nil then
    return scalar(trace, { type = param.type, bits = param.default })
  end
  local node = tensors.node(given)
  if util.is_plain_table(given) or node and not node.is_scalar then
    shapes.fail("%s takes a number, a size or a parameter", param.label)
  end
  return operands.read(trace, given, param.type)
end

-- Nil stays nil.
function operands.read_label(given)
  if given ~= nil and not nodes.is_label(given) then
    shapes.fail("a label is %s", nodes.LABEL_RULE)
  end
  return given
end

function operands.read_type(name)
  local element = types.named(tostring(name))
  if not element then
    shapes.fail("unknown type %q; the types are %s", tostring(name), util.names(types.all))
  end
  return element
end

return operands

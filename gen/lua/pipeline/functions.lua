-- What a pipeline's body may call beside ops and views. Each takes the trace and the call's arguments.

local broadcast = require("lib.broadcasting")
local data_sizes = require("graph.data_sizes")
local library = require("library.ops")
local nodes = require("graph.nodes")
local operands = require("graph.operands")
local read_options = require("graph.options")
local reals = require("lib.reals")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local function of_two_sizes(combine)
  return function(_, arguments)
    local a, b = sizes.from(arguments[1]), sizes.from(arguments[2])
    if not (a and b) or arguments.n ~= 2 then
      shapes.fail("it takes two sizes")
    end
    return combine(a, b)
  end
end

local function real_size(type)
  return function(_, arguments)
    local result = reals.compute(type, arguments[1], { table.unpack(arguments, 2, arguments.n) })
    if not result then
      shapes.fail("it takes one of %s, and then its numbers or sizes", reals.OPERATIONS)
    end
    return result
  end
end

local functions = {
  min_size = of_two_sizes(sizes.min),
  max_size = of_two_sizes(sizes.max),
  broadcast_size = of_two_sizes(broadcast),
  gate_size = of_two_sizes(sizes.gate),
  f32_size = real_size(types.f32),
  f64_size = real_size(types.f64),
}

function functions.whole_size(_, arguments)
  if not reals.is_real(arguments[1]) or arguments.n ~= 1 then
    shapes.fail("it takes a result of op.f32_size or op.f64_size")
  end
  return reals.truncate(arguments[1])
end

function functions.read_size(trace, arguments)
  local node, given = tensors.node(arguments[1]), arguments[2] or {}
  if not node or arguments.n > 2 then
    shapes.fail("it takes a tensor, and then maybe a table of options")
  end
  local index = read_options(given, { { name = "index", kind = "size", usual = 0 } }, { "label" }).index
  return data_sizes.read(trace, operands.as_tensor(trace, node), index, operands.read_label(given.label) or "read_size")
end

function functions.require(trace, arguments)
  local size, message = sizes.from(arguments[1]), arguments[2]
  if not size or not nodes.is_label(message) or arguments.n ~= 2 then
    shapes.fail("it takes a size that must not be negative, and a message, which is %s", nodes.LABEL_RULE)
  end
  trace:require(size, message)
end

local function size_pair(given)
  local pair = type(given) == "table" and util.map(given, sizes.from)
  if not pair or #pair ~= 2 then
    shapes.fail("it takes two of { height, width }")
  end
  return pair
end

function functions.letterbox_fit(_, arguments)
  return library.letterbox.fit(size_pair(arguments[1]), size_pair(arguments[2]))
end

function functions.constant(trace, arguments)
  if not types.named(tostring(arguments[1])) or arguments.n ~= 2 then
    shapes.fail('it takes a type and numbers, as in op.constant("f32", { 1, 2 })')
  end
  return tensors.new(trace:add(nodes.constant(arguments[2], types.named(arguments[1]))))
end

function functions.argument(trace, arguments)
  local type = types.named(tostring(arguments[1]))
  if not type or type.compute ~= type or type.class == "complex" or arguments.n ~= 2 then
    shapes.fail('it takes an integer type, f32 or f64, and a number, as in op.argument("f32", 0.5)')
  end
  return tensors.new(trace:add({ kind = "scalar", type = type, shape = {}, is_scalar = true, is_argument = true,
    bits = nodes.bits(arguments[2], type) }))
end

return functions

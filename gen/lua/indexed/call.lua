-- A pipeline's call of an op in templates/library/. library/ops.lua says what its body gets.

local calls = require("pipeline.calls")
local host = require("host")
local new_kit = require("indexed.kit")
local nodes = require("pipeline.nodes")
local read_options = require("pipeline.options")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local READ_AS = { pair = "sizes", factors = "ratio", axis = "size" }

local function both(row, value)
  value = type(value) == "table" and not getmetatable(value) and value or { value }
  return (#value == 1 or #value == 2) and { value[1], value[#value], is_given = 1 }
    or shapes.fail("%s takes one number, or one for the height and one for the width", row.name)
end

local function option_value(row, value)
  if row.kind == "word" then
    return row.is_static and value or util.find(row.words, value) - 1
  elseif row.kind == "flag" then
    return row.is_static and (value or false) or not row.is_static and (value and 1 or 0)
  elseif row.kind == "axis" then
    return math.type(value) and value or shapes.fail("axis takes a number that does not depend on the inputs")
  elseif value == nil then
    local unset = row.kind == "factors" and { { 1, 1 }, { 1, 1 }, is_given = 0 } or { 0, 0, is_given = 0 }
    return row.is_optional and unset or shapes.fail("it needs the option %s", row.name)
  elseif row.kind == "factors" then
    return util.merged(util.map(both(row, value), function(factor)
      local terms = { host.fraction_of(math.type(factor) and factor or 0) }
      return terms[1] and terms or shapes.fail("%s takes numbers above 0", row.name)
    end), { is_given = 1 })
  end
  return row.kind == "pair" and both(row, value) or row.is_optional and { value, is_given = 1 } or value
end

local function is_operand(value)
  return nodes.of(value) or type(value) == "table" and #value > 0
end

return function(add, add_check, op, arguments)
  local count = arguments.n - (arguments.n > op.least_inputs and not is_operand(arguments[arguments.n]) and 1 or 0)
  if count < op.least_inputs or count > op.most_inputs or not nodes.of(arguments[1]) then
    shapes.fail("it takes %s, and then maybe a table of options", op.input_names)
  end
  local given = arguments[count + 1] or {}
  local inputs = util.map({ table.unpack(arguments, 1, count) }, function(argument)
    return calls.tensor(add, calls.operand(add, argument, op.list_type or types.f32))
  end)
  if not op:takes(util.types_of(inputs)) then
    shapes.fail("it does not take %s; it takes %s, and op.cast converts", util.names(util.types_of(inputs), ","),
      op.type_names)
  end
  local params = op.params and op.params(inputs[1].type) or {}
  local labels = util.map(params, function(param) return param.label end)
  local read = read_options(given, util.map(op.options, function(row)
    return util.merged(row, { kind = READ_AS[row.kind] or row.kind })
  end), util.joined(labels, { "label", op.converts and "output" or nil }))
  local options = { output = given.output and calls.type(given.output) }
  for _, row in ipairs(op.options) do
    options[row.name] = option_value(row, read[row.name])
  end
  for _, param in ipairs(params) do
    options[param.label] = calls.param(add, given[param.label],
      { type = types.f32, label = param.label, default = steps.default_bits(types.f32, param.usual) })
  end
  local kit = new_kit(add, add_check, calls.label(given.label) or op.name)
  return table.unpack(util.map({ op.body(kit, options, table.unpack(inputs)) }, nodes.value))
end

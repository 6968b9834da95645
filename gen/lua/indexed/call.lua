-- A pipeline's call of an op in templates/library/. library/ops.lua says what its body gets.

local host = require("host")
local new_kit = require("indexed.kit")
local operands = require("graph.operands")
local read_options = require("graph.options")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local READ_AS = { pair = "sizes", factors = "ratio", axis = "size" }

local function height_and_width(row, value)
  if not util.is_plain_table(value) then
    value = { value }
  end
  if #value ~= 1 and #value ~= 2 then
    shapes.fail("%s takes one number, or one for the height and one for the width", row.name)
  end
  return { value[1], value[#value], is_given = 1 }
end

local function fraction(row, factor)
  local terms = math.type(factor) and { host.fraction_of(factor) }
  if not terms or #terms == 0 then
    shapes.fail("%s takes numbers above 0", row.name)
  end
  return terms
end

-- By the kind of an option: what the body gets for its value.
local for_body = { pair = height_and_width }

function for_body.word(row, value)
  if row.is_static then
    return value
  end
  return util.find(row.words, value) - 1
end

function for_body.flag(row, value)
  if row.is_static then
    return value
  end
  return util.bit(value)
end

function for_body.number(_, value)
  return value
end

function for_body.axis(_, value)
  if not math.type(value) then
    shapes.fail("axis takes a number that does not depend on the inputs")
  end
  return value
end

function for_body.factors(row, value)
  local factors = height_and_width(row, value)
  return { fraction(row, factors[1]), fraction(row, factors[2]), is_given = 1 }
end

function for_body.size(row, value)
  if row.is_optional then
    return { value, is_given = 1 }
  end
  return value
end

local function option_value(row, value)
  if value ~= nil then
    return for_body[row.kind](row, value)
  elseif not row.is_optional then
    shapes.fail("it needs the option %s", row.name)
  elseif row.kind == "factors" then
    return { { 1, 1 }, { 1, 1 }, is_given = 0 }
  end
  return { 0, 0, is_given = 0 }
end

local function is_operand(value)
  return tensors.node(value) or type(value) == "table" and #value > 0
end

local function read_inputs(trace, op, arguments)
  local count = arguments.n
  if count > op.least_inputs and not is_operand(arguments[count]) then
    count = count - 1
  end
  if count < op.least_inputs or count > op.most_inputs or not tensors.node(arguments[1]) then
    shapes.fail("it takes %s, and then maybe a table of options", op.input_names)
  end
  local inputs = util.map(util.range(count), function(index)
    return operands.read_tensor(trace, arguments[index], op.list_type or types.f32)
  end)
  if not op:takes(util.types_of(inputs)) then
    shapes.fail("it does not take %s; it takes %s, and op.cast converts", util.names(util.types_of(inputs), ","),
      op.type_names)
  end
  return inputs
end

-- Gives the nodes of its outputs.
return function(trace, op, arguments)
  local inputs = read_inputs(trace, op, arguments)
  local given, params = arguments[#inputs + 1] or {}, op:params_for(inputs[1].type)
  local rows = util.joined(op.options, op.pipeline_options or {})
  local others = util.joined(util.column(params, "label"), { "label" })
  if op.converts then
    table.insert(others, "output")
  end
  local read = read_options(given, util.map(rows, function(row)
    return util.merged(row, { kind = READ_AS[row.kind] })
  end), others)
  local options = { output = given.output and operands.read_type(given.output) }
  for _, row in ipairs(rows) do
    options[row.name] = option_value(row, read[row.name])
  end
  for _, param in ipairs(params) do
    local type = param.type or types.f32
    options[param.label] = operands.read_param(trace, given[param.label],
      { type = type, label = param.label, default = steps.default_bits(type, param.usual) })
  end
  return op.body(new_kit(trace, operands.read_label(given.label) or op.name), options, table.unpack(inputs))
end

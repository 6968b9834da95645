-- Chooses the signature of a call of an op.

local engines = require("engines")
local shapes = require("lib.shapes")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local signatures = {}

local function is_condition(op, index)
  return index <= (op.leading_bools or 0)
end

-- The type of each operand, or false if it has none yet; and the last that is not a condition's.
local function given_types(op, arguments, with_scalars)
  local known, last = {}, nil
  for index = 1, op.most_inputs and arguments.n or op.input_count do
    local node = tensors.node(arguments[index])
    known[index] = false
    if node and (with_scalars or not node.is_scalar) then
      known[index] = node.type
      if not is_condition(op, index) then
        last = node.type
      end
    end
  end
  return known, last
end

-- Scalars have a type of their own only if no tensor does.
local function known_types(op, arguments)
  local known, last = given_types(op, arguments, false)
  if last then
    return known, last
  end
  return given_types(op, arguments, true)
end

-- `output` may be nil.
function signatures.of_built_in(op, arguments, output)
  if op.needs_output and not output then
    shapes.fail('it needs an output type, as in { output = "f32" }')
  end
  local inputs, last = known_types(op, arguments)
  for index, known in ipairs(inputs) do
    if index > op.input_count then
      inputs[index] = known or inputs[index - 2] -- It is the zero point of that one.
    elseif not is_condition(op, index) then
      inputs[index] = known or last or types.f32
    elseif known and known ~= types.bool then
      shapes.fail("its condition must be bool, but is %s", known.name)
    else
      inputs[index] = types.bool
    end
  end
  local signature = engines.signature(op, inputs, output)
  if not signature then
    local asked = util.names(inputs, ",")
    if output then
      asked = asked .. "->" .. output.name
    end
    local taken = util.joined(util.column(op.accepts, "name"), op.most_inputs and op.mixed_signatures or {})
    shapes.fail("it does not take %s; it takes %s, and op.cast converts", asked, table.concat(taken, ", "))
  end
  return signature
end

function signatures.format(signature)
  return util.signature_text(signature.inputs, signature.output)
end

-- One of the `overloads` of a user's op.
function signatures.of_own(op, overloads, arguments, output)
  local known = known_types(op, arguments)
  for _, signature in ipairs(overloads) do
    local gives_output = output == signature.output or not output and signature.default
    local takes_inputs = util.all(known, function(each, index) return not each or each == signature.inputs[index] end)
    if gives_output and takes_inputs then
      return signature
    end
  end
  shapes.fail("it is not declared for these types, only for %s",
    table.concat(util.map(overloads, signatures.format), " or "))
end

return signatures

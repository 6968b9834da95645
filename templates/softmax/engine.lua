-- The softmax engine. Beside a family's usual fields, each has the `epilogue` step that it applies before it stores.

local family = require("lib.family")
local steps = require("lib.steps")
local types = require("types")

local function signatures(op, inputs)
  local type = inputs[1]
  return { { inputs = inputs, output = type, default = true, spelling = type.name, family = family.new({
    name = op.name .. "_" .. type.name,
    strategies = { "softmax.general", "softmax.rows", "softmax.columns" },
    step = steps.cast(type, type.compute),
    epilogue = steps.cast(type.compute, type),
    output = type,
    logarithm = op.logarithm,
  }) } }
end

local function softmax(logarithm)
  return { rules = "softmax", accepts = types.of("float"), input_count = 1, keeps_type = true,
    signatures = signatures, logarithm = logarithm }
end

return { ops = { softmax = softmax(false), log_softmax = softmax(true) }, strategies = require("softmax.strategies") }

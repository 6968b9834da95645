-- The softmax engine. Beside a family's usual fields, each has the `element` type that it rounds to.

local family = require("lib.family")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local strategies = require("softmax.strategies")
local types = require("types")
local util = require("lib.util")

local STRATEGIES = { "softmax.general", "softmax.rows", "softmax.short", "softmax.strided" }

local function signatures(op, inputs)
  local type = inputs[1]
  return { { inputs = inputs, output = type, default = true, text = type.name, family = family.new({
    name = op.name .. "_" .. type.name,
    strategies = STRATEGIES,
    step = steps.cast(type, type.compute),
    epilogue = steps.cast(type.compute, type),
    output = type,
    element = type,
    logarithm = op.logarithm,
  }) } }
end

local fusion = { most_inputs = 1, takes_quantised = true }

function fusion.family(signature, parts)
  local plain = signature.family
  local store = parts.store or steps.graph("epilogue", { { type = plain.element } }, parts.load.params, {},
    parts.output)
  return family.new(util.merged(plain, { name = parts.name, output = parts.output, is_fused = true,
    step = steps.chain(parts.load, plain.step), epilogue = steps.chain(plain.epilogue, store) }))
end

local function softmax(logarithm)
  return { rules = "softmax", accepts = types.of("float"), input_count = 1, keeps_type = true,
    signatures = signatures, logarithm = logarithm, shape = shapes.of_first, fusion = fusion }
end

return { ops = { softmax = softmax(false), log_softmax = softmax(true) }, strategies = strategies }

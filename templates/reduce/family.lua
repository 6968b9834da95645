-- Makes the families of a reduction's two passes. Beside a family's usual fields, each has its `reduction`, as
-- reduce/accumulation.lua describes it.

local family = require("lib.family")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local passes = {}

-- From an element to what the reduction adds for it, after the user's expression if there is one.
local function step_of(reduction, element, expression)
  local term = steps.new({ name = "term", body = "reduce/term.cl", inputs = { { type = element } },
    output = reduction.lane, reduction = reduction })
  return expression and steps.chain(expression, term) or term
end

-- `fields` has the name, the reduction, the `element` type, the `finish` family, and maybe `expression` and
-- `epilogue` steps.
function passes.first(fields)
  return family.new(util.merged(fields, {
    -- Kernels whose partial results differ must not share a name, or a merge could mix them.
    name = fields.name .. (fields.reduction.is_wide and "_wide" or ""),
    strategies = { "reduce.general", "reduce.rows", "reduce.columns", "reduce.broadcast", "reduce.short" },
    step = step_of(fields.reduction, fields.element, fields.expression),
    partial_bytes = fields.reduction.total.size,
    needs_f64 = fields.reduction.total == types.f64,
  }))
end

function passes.finish(name, reduction, epilogue)
  return family.new({ name = name, strategies = { "reduce.finish" }, reduction = reduction, finishes = true,
    step = steps.cast(reduction.total, reduction.total), epilogue = epilogue })
end

-- Narrow arithmetic costs a GPU more instructions, so it may use whole words.
function passes.specialise(of, on_cpu)
  local word = not on_cpu and not of.finishes and of.reduction.word_lane
  return word and passes.first(util.merged(of, { reduction = util.merged(of.reduction, { operand = word,
    lane = word }) })) or of
end

return passes

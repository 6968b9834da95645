-- The pad engine: pad and fill_border. They share one family for each size of element.

local family = require("lib.family")
local steps = require("lib.steps")
local types = require("types")

local STRATEGIES = { "pad.general", "pad.rows" }

local function padding(rules, input_count, usual)
  local op = { rules = rules, accepts = types.all, input_count = input_count, keeps_type = true }
  function op.signatures(_, inputs)
    local bits = types.integer(inputs[1].size, false)
    return family.by_size(op, inputs[1], family.new({ name = "pad" .. bits.size, strategies = usual,
      shared = STRATEGIES, step = steps.cast(bits, bits), output = bits }))
  end
  return op
end

return {
  ops = { pad = padding("pad", 1, STRATEGIES), fill_border = padding("fill_border", 0, { "pad.general" }) },
  strategies = require("pad.strategies"),
}

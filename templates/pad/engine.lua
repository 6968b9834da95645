-- The pad engine: pad and fill_border. They share one family for each size of element.

local family = require("lib.family")
local host = require("host")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local STRATEGIES = { "pad.general", "pad.rows", "pad.short", "pad.tiles" }

local function padding(rules, input_count, usual)
  local op = { rules = rules, accepts = types.all, input_count = input_count, keeps_type = true }
  function op.signatures(_, inputs)
    local bits = types.integer(inputs[1].size, false)
    return family.by_size(op, inputs[1], family.new({ name = "pad" .. bits.size, strategies = usual,
      shared = STRATEGIES, step = steps.cast(bits, bits), output = bits }))
  end
  return op
end

local pad = padding("pad", 1, STRATEGIES)

function pad.shape(inputs, options)
  local result = inputs[1].leading and shapes.unknown() or shapes.copy(inputs[1])
  for _, widths in ipairs({ options.before or {}, options.after or {} }) do
    if #widths > 0 and #widths ~= #result and not result.leading then
      shapes.fail("it got %d widths for shape %s", #widths, shapes.format(inputs[1]))
    end
    for place, extent in ipairs(result) do
      result[place] = extent + (widths[place] or 0)
    end
  end
  return result
end

-- A step after the pad changes a constant border too, so that kernel holds the border's value and computes from it.
pad.fusion = { most_inputs = 1 }

function pad.fusion.takes_epilogue(node)
  return math.type(node.options.value or 0) and host.scalar_bits(node.options.value or 0, node.type.id)
end

function pad.fusion.key(parts, type)
  return parts.store and steps.literal(type, host.scalar_bits(parts.options.value or 0, type.id))
end

function pad.fusion.options(parts)
  return util.merged(parts.options, { value = parts.store and 0 })
end

function pad.fusion.family(signature, parts)
  return family.new({ name = parts.name, strategies = STRATEGIES, step = steps.sequence(parts.load, parts.store),
    epilogue = parts.store, border = pad.fusion.key(parts, signature.output), output = parts.output, is_fused = true })
end

return {
  ops = { pad = pad, fill_border = padding("fill_border", 0, { "pad.general" }) },
  strategies = require("pad.strategies"),
}

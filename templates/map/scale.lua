-- mul's options as a kiln_scale, for a product that is fused and so has no job of its own. It must agree with
-- runtime/engines/map/scale.c.

local shapes = require("lib.shapes")
local steps = require("lib.steps")
local types = require("types")

local function classify(numerator, denominator, rounding)
  local nearest = rounding ~= "zero"
  for shift = 1, 15 do
    if numerator * (1 << shift) == denominator then
      local even = rounding == "half-even" and 1 or 0
      return "KILN_SCALE_SHIFT", shift, nearest and (1 << shift - 1) - even or 0, even,
        nearest and 0 or (1 << shift) - 1
    end
  end
  if numerator * 255 == denominator then
    return "KILN_SCALE_BY_255", 0, nearest and 127 or 0, 0, 0
  end
  local kind = numerator == denominator and "KILN_SCALE_ONE" or "KILN_SCALE_OTHER"
  return kind, 0, nearest and 1 or 0, 0, 0
end

return function(options, input, output)
  local ratio = type(options.scale) == "table" and options.scale or { options.scale or 1, 1 }
  if #ratio ~= 2 or not (math.type(ratio[1]) and math.type(ratio[2])) then
    shapes.fail("scale takes a number, or a numerator and a denominator")
  end
  local numerator, denominator = ratio[1] + 0.0, ratio[2] + 0.0
  local factor = numerator / denominator + 0.0
  if not (factor >= 0 and factor < math.huge and math.abs(denominator) < math.huge) then
    shapes.fail("the scale %g/%g is negative or not finite", numerator, denominator)
  end
  local kind, shift, bias, even_bias, negative_bias = classify(numerator, denominator, options.round or "half-even")
  if output.class == "integer" and input.size >= 4 and kind ~= "KILN_SCALE_ONE"
    and (input.size == 8 or kind == "KILN_SCALE_OTHER") then
    shapes.fail("%s does not take the scale %g/%g", input.name, numerator, denominator)
  end
  return ("(kiln_scale){0x%xUL, %s, %s, %d, %d, %d, %d, %d, 0}"):format(steps.default_bits(types.f64, factor),
    steps.literal(types.f32, steps.default_bits(types.f32, factor)), kind, shift, bias, even_bias, negative_bias,
    options.overflow == "saturate" and 1 or 0)
end

-- The factors of a layer's products. They have the accumulator's type, unless the pipeline allows f16 arithmetic and
-- the profile gains by it. Then only a few products at a time are added up in f16, so the error does not grow with k.

local multiplies_in_f16 = require("lib.family").multiplies_in_f16

return function(h, program)
  h.has_f16_factors = multiplies_in_f16(program.family, program.profile)

  function h.factor_type(lanes)
    if not h.has_f16_factors then
      return h.sum_type(lanes)
    end
    return h.use("factor" .. h.suffix(lanes), "layer/factor.cl", { lanes = lanes })
  end

  -- From a stored vector of the operand.
  function h.factors(raw, operand, lanes)
    if not h.has_f16_factors then
      return h.widened(raw, operand, lanes)
    end
    return ("%s_of(%s)"):format(h.factor_type(lanes), raw)
  end

  function h.factors_at(operand, offset, lanes)
    return h.factors(h.vector_at(operand, offset, lanes), operand, lanes)
  end

  function h.factor_multiply_add(a, b, c, lanes)
    if not h.has_f16_factors then
      return h.multiply_add(a, b, c, lanes)
    end
    local type = h.factor_type(lanes)
    return ("%s(%s, %s, %s)"):format(h.use("multiply_add_" .. type, "lib/multiply_add.cl", { V = type }), a, b, c)
  end

  function h.factors_as_sums(value, lanes)
    return h.has_f16_factors and ("convert_%s(%s)"):format(h.sum_type(lanes), value) or value
  end

  function h.sums_as_factors(value, lanes)
    return h.has_f16_factors and ("to_%s(%s)"):format(h.factor_type(lanes), value) or value
  end

  -- `sums` with `count` more products. `pair(number)` gives the factors of one.
  function h.add_products(sums, count, pair, lanes)
    local total = not h.has_f16_factors and sums
    for number = 0, count - 1 do
      local a, b = pair(number)
      total = total and h.factor_multiply_add(a, b, total, lanes) or ("%s * %s"):format(a, b)
    end
    return h.has_f16_factors and ("%s + %s"):format(sums, h.factors_as_sums(total, lanes)) or total
  end
end

-- What the product engine's templates know of 8-bit operands and of block-quantised weights.

local types = require("types")

-- The inputs after the weights are the input's zero point, and then the weights'.
local function add_bytes(h, program)
  local family, input, weights = program.family, program.operands[2], program.operands[3]
  h.input_zero = family.own_count >= 3 and "(int)*in3"
  h.has_weights_zero = family.own_count == 4
  -- Mali multiplies only bytes of like sign. So a kernel may flip the input's top bits, which moves its zero point.
  h.flips_input = input.type ~= weights.type and program.traits.needs_like_signs or false
  if h.flips_input then
    h.input_zero = ("(%s %s 128)"):format(h.input_zero or 0, input.type.signed and "+" or "-")
  end
  -- Such a kernel declares it once.
  if h.input_zero and program.traits.needs_like_signs then
    h.given_zero, h.input_zero = h.input_zero, "input_zero"
  end

  -- Those of `lanes` columns from this one. Columns past the last repeat it.
  function h.weights_zero(column, lanes)
    return h.build(types.i32, lanes, function(lane)
      return ("(int)in4[min(%s, last_column) * %s]"):format(h.plus(column, lane), h.stride("in4", "column"))
    end)
  end

  function h.dot(value, weight, sum)
    local left = h.flips_input and weights.type or input.type
    local name = h.use("dot_bytes", "product/dot_gpu.cl", { left = left, right = weights.type })
    return ("%s(%s, %s, %s)"):format(name, value, weight, sum)
  end

  function h.add_terms(value, four_weights, sums)
    return h.build(types.i32, 4, function(lane)
      return h.dot(value, h.lane(four_weights, lane, 4), h.lane(sums, lane, 4))
    end)
  end
end

-- The inputs after the codes are their scales, and maybe their zero points.
local function new_nbits(h, program)
  local family, scales, zeros = program.family, program.operands[4], program.operands[5]
  local has_zeros = family.own_count == 4
  local nbits = { bits = family.bits, block = family.block, has_whole_zeros = not has_zeros or zeros.type == types.u8 }
  nbits.type_of_scales = scales.type

  local function of_block(operand, column, k)
    return h.widened(("%s[%s * %s + (%s) / %d * %s]"):format(h.start_of(operand), column, h.stride(operand, "column"),
      k, family.block, h.stride(operand, "channel")), operand, 1)
  end

  local function function_for(name, lanes)
    h.use("decode_nbits_x" .. lanes, "product/decode_nbits.cl", { lanes = lanes })
    return ("%s_x%d"):format(name, lanes)
  end

  function nbits.scale(column, k)
    return of_block(scales, column, k)
  end

  function nbits.zero(column, k)
    return has_zeros and of_block(zeros, column, k) or ("%d.0f"):format(1 << family.bits - 1)
  end

  function nbits.type(lanes)
    return function_for("codes", lanes)
  end

  function nbits.codes(column, k, lanes)
    return ("%s(%s + %s * %s, %s, %s)"):format(function_for("load_codes", lanes), h.start_of(program.operands[3]),
      column, h.stride("in2", "column"), h.stride("in2", "channel"), k)
  end

  function nbits.decode(codes, scale, zero, lanes)
    return ("%s(%s, %s, %s)"):format(function_for("decode_codes", lanes), codes, scale, zero)
  end

  function nbits.factors(column, k, lanes)
    local name = function_for(h.has_f16_factors and "factors_of_codes" or "decode_codes", lanes)
    local arguments = h.commas(nbits.codes(column, k, lanes), nbits.scale(column, k), nbits.zero(column, k))
    return ("%s(%s)"):format(name, arguments)
  end

  function nbits.weights(column, k, lanes)
    return nbits.decode(nbits.codes(column, k, lanes), nbits.scale(column, k), nbits.zero(column, k), lanes)
  end

  return nbits
end

return function(h, program)
  local family = program.family
  h.has_bytes = family.types.weight ~= nil and family.types.accumulator == types.i32
  h.nbits = family.bits ~= nil and new_nbits(h, program)
  h.input_zero, h.has_weights_zero, h.flips_input = false, false, false

  -- A GPU multiplies in terms, each a float or a word of four bytes. This adds one of the input times four weights.
  h.term_elements = h.has_bytes and 4 or 1
  function h.add_terms(value, four_weights, sums)
    return h.multiply_add(("(%s)%s"):format(h.SUM4, value), four_weights, sums, 4)
  end

  if h.has_bytes then
    add_bytes(h, program)
  end

  -- Words at any address of a CPU's memory, to read or to assign.
  function h.loose_words(space, pointer, lanes)
    local type = h.use("loose_uint" .. h.suffix(lanes), "lib/loose_vector.cl", { type = types.u32, lanes = lanes })
    return ("((%s %s *)(%s))->lanes"):format(space, type, pointer)
  end

  -- Widened values, less their zero points.
  function h.centred_input(values)
    return h.input_zero and ("(%s - %s)"):format(values, h.input_zero) or values
  end

  function h.centred_weights(weights, column, lanes)
    return h.has_weights_zero and ("(%s - %s)"):format(weights, h.weights_zero(column, lanes)) or weights
  end
end

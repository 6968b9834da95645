-- What matvec's templates add to the layers' helpers. templates/product/matvec_op.lua describes its family.

local add_shared = require("layer.helpers")
local types = require("types")

return function(h, program)
  add_shared(h, program)
  local family, operands = program.family, program.operands
  h.offset_type = "long"
  h.input, h.weights = operands[2], operands[3]
  h.scales, h.zeros = family.matrices > 1 and operands[4], family.matrices > 2 and operands[5]
  h.norm_scale = family.norm ~= nil and operands[family.matrices + 3]
  h.norm_bias = family.norm == "layer_norm" and operands[family.matrices + 4]
  h.bits, h.block, h.has_pairs = family.bits or false, family.block or false, family.pairs
  h.quantises = family.quantises or false

  -- The start of a column in one of the weights' matrices.
  function h.column_of(matrix, column)
    return ("%s + (%s) * %s"):format(h.start_of(matrix), column, h.long_stride(matrix, "column"))
  end

  function h.gain_of(squares)
    return ("1 / sqrt(%s / job.result.k + %s)"):format(squares, h.own_param(1))
  end

  -- Writes a result, from its sums or from a pair of them.
  function h.put_sums(first, second, column, lanes)
    local function stored(sums)
      return h.encode(sums, types.f32, family.types.result, lanes)
    end
    h.put_stored(h.commas(stored(first), family.pairs and stored(second)), column, lanes)
  end
end

-- What the norm engine's templates add to the layers' helpers.

local add_shared = require("layer.helpers")

return function(h, program)
  -- The scale and the bias are read beside each result.
  add_shared(h, program, 2)
  h.is_centred = program.family.op ~= "rms_norm"

  -- Writes an element less the mean. It needs the row's `gain`.
  function h.put_normalised(deviation, column, lanes, stream)
    local normalised = ("(%s) * gain"):format(deviation)
    local scale = h.widened("in2_value", program.operands[3], lanes)
    if h.is_centred then
      normalised = h.multiply_add(normalised, scale, h.widened("in3_value", program.operands[4], lanes), lanes)
    else
      normalised = ("%s * %s"):format(normalised, scale)
    end
    h.put(normalised, column, lanes, stream)
  end

  function h.settle(name, lanes)
    h.include("norm/settle.cl", { name = name, lanes = lanes })
  end

  function h.gain_of(squares, count)
    return ("1 / sqrt(%s / %s + %s)"):format(squares, count or "job.result.columns", h.own_param(1))
  end

  -- The input's floats at `image`, `y`, `x` and a column.
  function h.element_at(column, lanes)
    local input = program.operands[2]
    local by_column = lanes == 1 and h.stride(input, "column") or 1
    return h.widened_at(input, ("%s + %s * %s"):format(h.row_offset(input), column, by_column), lanes)
  end

  h.floats = h.sum_type(program.traits.lanes)
end

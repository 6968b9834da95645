-- What the norm engine's templates add to the layers' helpers.

local add_shared = require("layer.helpers")

return function(h, program)
  -- The scale and the bias are read beside each result.
  add_shared(h, program, 2)
  h.is_centred = program.family.op == "layer_norm"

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

  function h.gain_of(squares)
    return ("1 / sqrt(%s / job.result.columns + %s)"):format(squares, h.own_param(1))
  end

  h.floats = h.sum_type(program.traits.lanes)
end

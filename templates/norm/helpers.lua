-- What the norm engine's templates add to the product engine's helpers.

local add_shared = require("product.helpers")
local types = require("types")

return function(h, program)
  add_shared(h, program)
  h.is_centred = program.family.op == "layer_norm"

  -- Writes an element less the mean. It needs the row's `gain`.
  function h.put_normalised(deviation, column, lanes, stream)
    local function given(name)
      return h.decode(name .. "_value", h.element, lanes)
    end
    local normalised = ("(%s) * gain"):format(deviation)
    h.put(h.is_centred and h.multiply_add(normalised, given("in2"), given("in3"), lanes)
      or ("%s * %s"):format(normalised, given("in2")), column, lanes, stream)
  end

  function h.gain_of(squares)
    return ("1 / sqrt(%s / job.result.columns + %s)"):format(squares, h.own_param(1))
  end

  h.floats = h.vector(types.f32, program.traits.lanes)
end

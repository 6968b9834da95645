-- Converts values between types. Each helper returns an expression.

local types = require("types")

return function(h)
  -- C's conversion, which wraps between integers. `from` is nil if it is not known.
  function h.convert(value, from, to, lanes)
    if from and from.storage == to.storage then
      return value
    end
    return ("convert_%s(%s)"):format(h.vector(to, lanes), value)
  end

  -- `cast`'s conversion between computing types: a float saturates on its way to an integer.
  function h.cast(value, from, to, lanes)
    if from.class == "float" and to.class == "integer" then
      local name = ("saturate_%s_from_%s"):format(h.vector(to, lanes), from.storage)
      return ("%s(%s)"):format(h.use(name, "lib/saturate.cl", { from = from, to = to, lanes = lanes }), value)
    end
    return h.convert(value, from, to, lanes)
  end

  -- From a stored type to its computing type. `quant` names a kiln_quant, for a quantised type.
  function h.decode(raw, type, lanes, quant)
    if type.quantised_as then
      local centred = ("%s - %s.zero_point"):format(h.convert(raw, type, types.i32, lanes), quant)
      return ("%s * %s.scale"):format(h.convert(centred, nil, types.f32, lanes), quant)
    elseif type.decode then
      local name = ("decode_%s_x%d"):format(type.name, lanes)
      return ("%s(%s)"):format(h.use(name, "lib/decode.cl", { type = type, lanes = lanes }), raw)
    end
    return raw
  end

  -- From any computing type to a stored one.
  function h.encode(value, from, type, lanes, quant)
    if type.class == "bool" then
      local truth = ("(%s) != (%s)0"):format(value, h.vector(from, lanes))
      return ("(%s & (uchar)1)"):format(h.convert(truth, nil, type, lanes))
    end
    local source = from == types.f64 and type.rounds_f64 and from or type.compute
    value = h.cast(value, from, source, lanes)
    local template = type.quantised_as and "lib/encode_quantised.cl" or type.encode
    if not template then
      return value
    end
    local name = ("encode_%s_from_%s"):format(type.name, h.vector(source, lanes))
    h.use(name, template, { type = type, from = source, lanes = lanes })
    return ("%s(%s)"):format(name, h.commas(value, type.quantised_as and quant or false))
  end
end

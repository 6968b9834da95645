-- What templates write expressions with. Each function returns OpenCL C. Those that need a helper
-- function in the program ask for it with `use`, which emits it once.

local types = require("types")

return function(use, serial)
  local h = { types = types }

  function h.suffix(lanes)
    return lanes > 1 and lanes or ""
  end

  function h.vector(type, lanes)
    return type.storage .. h.suffix(lanes)
  end

  function h.lane(value, index, lanes)
    return lanes > 1 and ("%s.s%x"):format(value, index) or value
  end

  -- "f(0), f(1), ...", for `count` values.
  function h.each(count, f)
    local items = {}
    for index = 0, count - 1 do
      items[#items + 1] = f(index)
    end
    return table.concat(items, ", ")
  end

  -- The list with `format` applied, where each @ stands for the item's name.
  function h.listed(items, format, separator)
    local parts = {}
    for _, item in ipairs(items) do
      parts[#parts + 1] = (format:gsub("@", item.name))
    end
    return table.concat(parts, separator or ", ")
  end

  -- The non-empty arguments, with commas between.
  function h.commas(...)
    local parts = {}
    for _, part in ipairs({ ... }) do
      parts[#parts + 1] = part ~= "" and part or nil
    end
    return table.concat(parts, ", ")
  end

  function h.build(type, lanes, f)
    return ("(%s)(%s)"):format(h.vector(type, lanes), h.each(lanes, f))
  end

  function h.lane_numbers(type, lanes)
    return h.build(type, lanes, tostring)
  end

  -- C's conversion, which wraps between integers.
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
      return use(name, "common/saturate.cl", { from = from, to = to, lanes = lanes }) .. "(" .. value .. ")"
    end
    return h.convert(value, from, to, lanes)
  end

  -- From memory's type to the computing type.
  function h.decode(raw, type, lanes, quant)
    if type.code then
      local steps = ("%s - %s.zero_point"):format(h.convert(raw, type, types.i32, lanes), quant)
      return ("%s * %s.step"):format(h.convert(steps, nil, types.f32, lanes), quant)
    elseif type.decode then
      local name = ("decode_%s_x%d"):format(type.name, lanes)
      return use(name, "common/decode.cl", { type = type, lanes = lanes }) .. "(" .. raw .. ")"
    end
    return raw
  end

  -- From any computing type to memory's.
  function h.encode(value, from, type, lanes, quant)
    if type.class == "bool" then
      local truth = ("(%s) != (%s)0"):format(value, h.vector(from, lanes))
      return ("(%s & (uchar)1)"):format(h.convert(truth, nil, type, lanes))
    end
    local source = from == types.f64 and type.rounds_f64 and from or type.compute
    value = h.cast(value, from, source, lanes)
    local template = type.code and "common/encode_quantised.cl" or type.encode
    if not template then
      return value
    end
    local name = ("encode_%s_from_%s"):format(type.name, h.vector(source, lanes))
    use(name, template, { type = type, from = source, lanes = lanes })
    return ("%s(%s)"):format(name, h.commas(value, type.code and quant or ""))
  end

  -- The name of an access function of common/memory.cl, such as "load" or "store".
  function h.memory(access, type, lanes)
    use("memory_" .. h.vector(type, lanes), "common/memory.cl", { type = type, lanes = lanes })
    return access .. "_" .. h.vector(type, lanes)
  end

  -- Loads lanes that are contiguous, at any element alignment. With `roomy`, the three bytes on
  -- either side may be read too.
  function h.load(pointer, type, lanes, roomy)
    if lanes == 1 then
      return "*(" .. pointer .. ")"
    end
    return ("%s(%s, %s)"):format(h.memory("load", type, lanes), pointer, roomy or "false")
  end

  function h.store(pointer, value, type, lanes, stream)
    if lanes == 1 then
      return ("*(%s) = %s"):format(pointer, value)
    end
    return ("%s(%s, %s, %s)"):format(h.memory("store", type, lanes), pointer, value, stream or "false")
  end

  -- The type in which a vector crosses branches. GPU compilers would give each narrow lane a
  -- register of its own, and unpack and repack them all on every path.
  function h.carrier(type, lanes)
    local words = type.size * lanes // 4
    return not serial and type.size < 4 and words > 0 and h.vector(types.u32, words) or h.vector(type, lanes)
  end

  -- Reinterprets between a vector's type and its carrier's.
  function h.pack(value, type, lanes)
    local carrier = h.carrier(type, lanes)
    return carrier == h.vector(type, lanes) and value or ("as_%s(%s)"):format(carrier, value)
  end

  function h.unpack_each(inputs, suffix, lanes)
    return h.each(#inputs, function(index)
      local input = inputs[index + 1]
      local vector, value = h.vector(input.type, lanes), input.name .. suffix
      return h.carrier(input.type, lanes) == vector and value or ("as_%s(%s)"):format(vector, value)
    end)
  end

  function h.reversed(value, lanes)
    return value .. ".s" .. h.each(lanes, function(index)
      return ("%x"):format(lanes - 1 - index)
    end):gsub(", ", "")
  end

  -- A family's expression, from raw inputs to values: the raw output for a map.
  function h.apply(family, lanes, raw_inputs)
    local name = ("%s_apply_x%d"):format(family.name, lanes)
    use(name, family.reduction and "reduce/element.cl" or "map/apply.cl", { family = family, lanes = lanes })
    return ("%s(%s)"):format(name, h.commas(raw_inputs, family.extra_arguments))
  end

  -- Calls a user's scalar expression on each lane of the decoded inputs.
  function h.each_lane(family, result, lanes)
    local name = use(family.name .. "_expr", "common/expression.cl", { family = family, result = result })
    return h.build(result, lanes, function(index)
      local inputs = h.each(#family.inputs, function(number)
        local input = family.inputs[number + 1]
        local value = h.lane(input.name .. "_value", index, lanes)
        return input.type == types.c64 and "as_float2(" .. value .. ")" or value
      end)
      return ("%s(%s)"):format(name, h.commas(inputs, h.listed(family.params, "@")))
    end)
  end

  -- One channel of the pixels in the vectors raw0, raw1 and so on, as a carrier.
  function h.channel_lanes(type, lanes, width, channel, backwards)
    return h.pack(h.build(type, lanes, function(pixel)
      local position = (backwards and lanes - 1 - pixel or pixel) * width + channel
      return h.lane("raw" .. position // lanes, position % lanes, lanes)
    end), type, lanes)
  end

  -- Whether the input `name` has one of the layouts of map/pixel_inputs.cl.
  function h.has_pixel_layout(name, layout, channels)
    local pixel, channel = table.unpack(({
      dense = { channels, 1 },
      reversed_channels = { channels, -1 },
      reversed_pixels = { -channels },
      planes = { 1 },
      each_pixel = { 1 },
      each_channel = { 0 },
    })[layout])
    return ("%s_pixel == %d"):format(name, pixel) .. (channel and (" && %s_channel == %d"):format(name, channel) or "")
  end

  -- `b` if it is the larger. A NaN in `b` is passed over.
  function h.larger(a, b)
    return ("%s > %s ? %s : %s"):format(b, a, b, a)
  end

  -- What a softmax sums for `x`: a fixed multiple of e^x, or e^x itself for log_softmax.
  function h.softmax_term(family, x, lanes)
    local real, scaled = family.output.compute, family.output.size < 4 and not family.logarithm
    local name = "exponential_" .. h.vector(real, lanes)
    return use(name, "softmax/exponential.cl", { type = real, lanes = lanes, scaled = scaled }) .. "(" .. x .. ")"
  end

  -- The prefix of a reduction's types and functions for one accumulator type and width.
  function h.accumulator(family, type, lanes)
    local name = ("%s_%s"):format(family.name, h.vector(type, lanes))
    return use(name, "reduce/accumulator.cl", { family = family, type = type, lanes = lanes })
  end

  -- A statement that writes a reduction's result, partial or final, at an offset in `out`.
  function h.emit(family, type, lanes, offset, result)
    local name = use(h.accumulator(family, type, lanes) .. "_emit", "reduce/emit.cl",
      { family = family, type = type, lanes = lanes })
    return ("%s(out, out_info.base + %s, %s, &job, out_info.quant, in1_info.quant)"):format(name, offset, result)
  end

  return h
end

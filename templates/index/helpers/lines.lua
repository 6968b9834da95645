-- A line is a stretch of one row of a stage, in private memory. A formula may have a template that fills a whole line
-- faster than its pixels could be computed, and with the same bits. Its `line` has:
--
--   cpu, gpu   the templates. Each writes a function that starts with `line_head`
--   along      the place of the axis that it runs along
--   length     the most pixels of a line on a CPU. A work-item takes the same columns of several rows
--   has_memo   the template also writes NAME_memo, which lasts from row to row, and NAME_length, for shorter lines

local find_simd_batch = require("index.simd_batches")
local stages = require("index.stages")
local types = require("types")
local util = require("lib.util")

return function(h, program)
  local device = program.on_cpu and "cpu" or "gpu"
  h.lined, h.batched = false, false
  if program.traits.is_fast then
    h.lined = stages.lined(program.family.root, device) or false
  end
  if program.traits.is_fast and program.on_cpu then
    h.batched = find_simd_batch(program.family.root) or false
  end

  -- A line has one plane of pixels that are `depth` elements deep, or a plane for each channel.
  function h.depth(stage)
    return stage.channel == #stage.extents and h.channels(stage) or 1
  end

  function h.planes(stage)
    return h.channels(stage) // h.depth(stage)
  end

  -- The elements from plane to plane. A template may write up to 32 pixels past the line's end.
  function h.line_pitch(stage, length)
    return (length + (program.on_cpu and 32 or 0)) * h.depth(stage)
  end

  function h.in_line(stage, pixel, channel, pitch)
    if h.depth(stage) > 1 then
      return ("(%s) * %d + %s"):format(pixel, h.depth(stage), channel)
    elseif h.planes(stage) > 1 then
      return ("%s * %s + (%s)"):format(channel, pitch, pixel)
    end
    return pixel
  end

  -- The coordinates that tell a stage's rows apart, each in the pattern.
  function h.row_of(stage, at, pattern)
    local places = stages.loop_places(stage)
    table.remove(places)
    return table.concat(util.map(places, function(place) return pattern:format(at[place]) end), ", ")
  end

  function h.has_memo(stage)
    if not stage or stage ~= h.lined then
      return false
    end
    return stage.line.has_memo or false
  end

  function h.line_head(name, stage)
    return ("void %s(%s, const int first, const int end, %s *line, const int pitch)"):format(name,
      h.commas("const scope *s", h.has_memo(stage) and name .. "_memo *memo",
        h.row_of(stage, h.coordinates(stage), "const int %s")), stage.type.storage)
  end

  function h.line_function(stage)
    local template = stages.has_line(stage, device) and stage.line[device] or "index/line_of_pixels.cl"
    return h.use(h.name_of(stage) .. "_line", template, { stage = stage })
  end

  -- A statement that fills `target` with the pixels from `first` to `last_excluded` in the row `at`.
  function h.fill_line(stage, at, first, last_excluded, target, pitch)
    return ("%s(%s)"):format(h.line_function(stage), h.commas("s", h.has_memo(stage) and "&memo",
      h.row_of(stage, at, "%s"), first, last_excluded, target, pitch))
  end

  -- For a line's template: computes some of its pixels one at a time.
  function h.fill_by_pixels(stage, from, to)
    h.include("index/fill_by_pixels.cl", { stage = stage, from = from, to = to })
  end

  -- For a line's template: starts to fetch where an element will go, so that the copy of the line need not wait.
  function h.warm_output(stage, offset)
    if stage == program.family.root then
      h.include("index/warm_output.cl", { offset = offset })
    end
  end

  function h.has_avx512()
    return h.use("HAS_AVX512", "index/has_avx512.cl", {})
  end

  -- Loads and stores vectors in private memory, at any element.
  function h.peek(pointer, type, lanes)
    local name = h.use("loose_" .. h.vector(type, lanes), "lib/loose_vector.cl", { type = type, lanes = lanes })
    return ("((%s *)(%s))->lanes"):format(name, pointer)
  end

  -- Sixteen floats as an image's type, rounded as the library's formulas round.
  function h.encode_pixels(value, type)
    if type == types.u8 then
      return ("convert_uchar16(%s)"):format(h.nearest_bytes(value))
    end
    return h.encode(value, types.f32, type, 16)
  end

  function h.decode_pixels(raw, type)
    return h.convert(h.decode(raw, type, 16), type.compute, types.f32, 16)
  end

  function h.nearest_bytes(value)
    return ("%s(%s)"):format(h.use("nearest_bytes", "index/nearest_bytes.cl", {}), value)
  end
end

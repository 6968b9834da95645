-- yuv_to_rgb.

local images = require("library.images")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local types = require("types")
local util = require("lib.util")

-- The standards' weights of red and blue in luma give every coefficient. Colours run from 0 to 1, to which a GPU clamps
-- for nothing.
local TO_RGB = {
  "float red_share = bt709 ? 0.2126f : 0.299f",
  "float blue_share = bt709 ? 0.0722f : 0.114f",
  "float chroma_gain = full ? 2 / 255.0f : 2 / 224.0f",
  "float red_by_v = chroma_gain * (1 - red_share)",
  "float blue_by_u = chroma_gain * (1 - blue_share)",
  "float green_by_v = red_by_v * red_share / (1 - red_share - blue_share)",
  "float green_by_u = blue_by_u * blue_share / (1 - red_share - blue_share)",
  "float luma_gain = full ? 1 / 255.0f : 1 / 219.0f",
  "float black = full ? 0.0f : -16 / 219.0f",
  "float grey = fast_fma(luma, luma_gain, black)",
  "float red = fast_fma(red_by_v, v - 128, grey)",
  "float green = fast_fma(-green_by_u, u - 128, fast_fma(-green_by_v, v - 128, grey))",
  "float blue = fast_fma(blue_by_u, u - 128, grey)",
  "float leading = bgr ? blue : red",
  "float trailing = bgr ? red : blue",
}

-- A sample is `skip` bytes after the one that is `read`, and the next is `stride` bytes further.
local function sample(read, stride, skip)
  return { read = read, stride = stride, skip = skip or 0 }
end

-- As a long, the skip stays a constant offset from an address that the samples share.
local function format_sample(each)
  return each.skip == 0 and each.read or each.read:gsub("%)$", (" + %dL)"):format(each.skip))
end

local function half(extent)
  return (extent + 1) // 2
end

-- Each gives the formula's inputs, and its samples of luma and of the two chromas. It adds to its sizes.
local function from_buffer(kit, options, with, frame)
  local h, w, format = options.size[1], options.size[2], options.format
  local row_bytes = format == "yuyv" and 2 * w or w
  local pitch = sizes.choose(options.pitch.is_given, options.pitch[1], row_bytes)
  kit:require(options.size.is_given - 1, "one buffer needs the option size")
  kit:require(sizes.min(h, w), "a size cannot be negative")
  kit:require(pitch - row_bytes, "the pitch is less than the bytes of a row of this width")
  with.height, with.width, with.pitch = h, w, pitch
  local needed, samples
  if format == "yuyv" then
    kit:require(-(w % 2), "YUYV needs an even width")
    needed = (h - 1) * pitch + row_bytes
    local pair = "frame(y * pitch + 4 * (x >> 1))"
    samples = { sample("frame(y * pitch + 2 * x)", 2), sample(pair, 4, 1), sample(pair, 4, 3) }
  elseif format == "i420" then
    with.chroma_pitch, with.u_start = half(pitch), h * pitch
    with.v_start = with.u_start + half(h) * half(pitch)
    needed = with.v_start + (half(h) - 1) * half(pitch) + half(w)
    samples = { sample("frame(y * pitch + x)", 1), sample("frame(u_start + (y >> 1) * chroma_pitch + (x >> 1))", 1),
      sample("frame(v_start + (y >> 1) * chroma_pitch + (x >> 1))", 1) }
  else
    with.chroma_pitch, with.chroma_start = 2 * half(pitch), h * pitch
    needed = with.chroma_start + (half(h) - 1) * with.chroma_pitch + 2 * half(w)
    local pair = "frame(chroma_start + (y >> 1) * chroma_pitch + 2 * (x >> 1))"
    samples = { sample("frame(y * pitch + x)", 1), sample(pair, 2), sample(pair, 2, 1) }
  end
  kit:require(kit:axes(frame, 1, "a buffer [..., bytes]") - needed * sizes.min(sizes.min(h, w), 1),
    "the buffer has too few bytes for this size and pitch")
  return { "frame[bytes]" }, samples
end

local function from_planes(kit, options, with, luma, chroma, last)
  local h, w = kit:axes(luma, 2, "a plane [..., h, w]")
  kit:require(-options.size.is_given - options.pitch.is_given,
    "size and pitch are for one buffer; planes have their own")
  if not last and not options.format:find("^nv") then
    shapes.fail("%s is not in two planes", options.format)
  end
  for _, plane in ipairs({ chroma, last }) do
    local rows, columns = kit:axes(plane, last and 2 or 3, "a plane of chroma")
    kit:require_equal(rows, half(h), "the chroma must have (h + 1) // 2 rows")
    kit:require_equal(columns, half(w), "the chroma must have (w + 1) // 2 columns")
  end
  with.height, with.width = h, w
  if last then
    return { "lumas[h, w]", "us[uh, uw]", "vs[vh, vw]" },
      { sample("lumas(y, x)", 1), sample("us(y >> 1, x >> 1)", 1), sample("vs(y >> 1, x >> 1)", 1) }
  end
  local pair = "chroma(y >> 1, x >> 1, 0)"
  return { "lumas[h, w]", "chroma[ch, cw, 2]" }, { sample("lumas(y, x)", 1), sample(pair, 2), sample(pair, 2, 1) }
end

local function word(name, help, ...)
  return { name = name, kind = "word", words = { ... }, usual = ..., help = help }
end

local yuv = {
  help = "Converts one buffer of YUV, or its two or three planes, to RGB.",
  types = { types.u8 }, inputs = { "frame" }, outputs = { "output" },
  options = {
    { name = "size", kind = "pair", is_optional = true, help = "the frame's, if it is one buffer" },
    { name = "pitch", kind = "size", is_optional = true, help = "the bytes from one row of luma to the next" },
    util.merged(word("format", "how the samples lie", "nv12", "nv21", "i420", "yuyv"), { is_static = true }),
    word("standard", "whose coefficients apply", "bt601", "bt709"),
    word("range", "whether luma runs from 16 to 235", "limited", "full"),
    word("order", "of the result's channels", "rgb", "bgr"),
    images.LAYOUT,
  },
}

function yuv.others()
  return { {}, { types.u8 }, { types.u8, types.u8 } }
end

function yuv.forms(fixed, count)
  if count == 1 then
    return { { "frame[..., bytes]" } }
  elseif count == 3 then
    return { { "y[..., h, w]", "u[..., uh, uw]", "v[..., vh, vw]" } }
  elseif fixed.format:find("^nv") then
    return { { "y[..., h, w]", "chroma[..., ch, cw, 2]" } }
  end
  return {}
end

function yuv.body(kit, options, ...)
  local planes, with = { ... }, { bt709 = options.standard, full = options.range, bgr = options.order }
  local inputs, samples = (#planes == 1 and from_buffer or from_planes)(kit, options, with, ...)
  local trusted = { is_trusted = true }
  local luma, u, v = table.unpack(samples)
  if options.format == "nv21" and #planes < 3 then
    u, v = v, u
  end
  local lets = {
    "float luma = " .. format_sample(luma),
    "float u = " .. format_sample(u),
    "float v = " .. format_sample(v),
  }
  return kit:formula(planes, {
    inputs = inputs, inputs_are = { frame = trusted, lumas = trusted, chroma = trusted, us = trusted, vs = trusted },
    over = options.layout == "chw" and "k < 3, y < height, x < width" or "y < height, x < width, k < 3",
    let = util.joined(lets, TO_RGB),
    expr = "255 * fmin(fmax(k == 0 ? leading : k == 1 ? green : trailing, 0.0f), 1.0f)",
    output = "u8", round = "half-even", is_in_range = true,
    work = { is_source = true, line = { cpu = "library/yuv_line.cl", along = options.layout == "chw" and 3 or 2,
      length = 4096, samples = { luma = luma, u = u, v = v } } },
  }, with)
end

return { yuv_to_rgb = yuv }

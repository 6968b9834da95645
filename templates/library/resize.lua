-- resize, resample and letterbox. Output pixel x lies at (a * x + b) / d in the input, for whole numbers that the
-- plan computes. A kernel steps through those positions in fixed point, with 32 bits of fraction.

local images = require("library.images")
local sizes = require("lib.sizes")
local util = require("lib.util")

local ONE = 1 << 32
local COORDINATES = { "half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "align_corners", "asymmetric" }

-- Rounded up, so that a position which is whole is never taken for the one before it.
local function fixed(numerator, denominator)
  return numerator // denominator * ONE + (sizes.max(numerator % denominator, 0) * ONE + denominator - 1) // denominator
end

-- An axis has the extents `from` and `to`, and is scaled by `up` / `down`.
local function line_of(axis, mode)
  local up, down, several = axis.up, axis.down, sizes.min(sizes.max(axis.to - 1, 0), 1)
  return sizes.pick(mode, { 2 * down, 2 * down * several, 2 * down, sizes.max(axis.from - 1, 0) * several, down }),
    sizes.pick(mode, { down - up, (down - up) * several, axis.from * up - axis.to * down + down - up, 0, 0 }),
    sizes.pick(mode, { 2 * up, 2 * up, 2 * up, sizes.max(axis.to - 1, 1), up })
end

-- Each adds one axis's sizes and lets to a formula. In both, @ stands for the axis's coordinate.
local axis_parts = {}

function axis_parts.nearest(axis, options)
  local a, b, d = line_of(axis, options.coordinates)
  a, b, d = 2 * a, 2 * b + sizes.pick(options.rounding, { d, d - 1, 0, 2 * d - 1 }), 2 * d
  return { step = fixed(a, d), start = fixed(b, d), a = a, b = b, d = d }, {
    "int near_@ = (start_@ + @ * step_@) >> 32",
    "int at_@ = near_@ - (near_@ * d_@ > a_@ * @ + b_@)",
  }
end

function axis_parts.sampled(axis, options)
  local a, b, d = line_of(axis, options.coordinates)
  return { step = fixed(a, d), start = fixed(b, d) }, { "long at_@ = start_@ + @ * step_@" }
end

local WEIGHTS = {
  linear = "far_@ < 1 ? 1 - far_@ : 0",
  cubic = "far_@ < 1 ? ((cubic_a + 2) * far_@ - (cubic_a + 3)) * far_@ * far_@ + 1"
    .. " : far_@ < 2 ? cubic_a * (far_@ - 1) * (2 - far_@) * (2 - far_@) : 0",
}

function axis_parts.widened(axis, options)
  local a, b, d = line_of(axis, options.coordinates)
  local radius, wide = options.filter == "cubic" and 2 or 1, sizes.max(axis.down, axis.up)
  return { step = fixed(a, d), start = fixed(b, d), stretch = fixed(wide, axis.up),
    taps = (2 * radius * wide + axis.up - 1) // axis.up }, {
    "long centre_@ = start_@ + @ * step_@",
    ("int first_@ = ((centre_@ - %d * stretch_@) >> 32) + 1"):format(radius),
    "float lead_@ = ((long)first_@ * 4294967296L - centre_@) * 0x1p-32f",
    "float shrink_@ = 0x1p32f / stretch_@",
    "int at_@ = first_@ + tap_@",
    "float far_@ = fabs(lead_@ + tap_@) * shrink_@",
    "float weight_@ = exclude && (uint)at_@ >= extent_@ ? 0 : " .. WEIGHTS[options.filter],
  }
end

function axis_parts.area(axis)
  return { step = fixed(axis.down, axis.up), taps = (axis.down + axis.up - 1) // axis.up + 1 }, {
    "float lead_@ = (uint)(@ * step_@) * 0x1p-32f",
    "float trail_@ = lead_@ + step_@ * 0x1p-32f",
    "int at_@ = (int)(@ * step_@ >> 32) + tap_@",
    "float weight_@ = at_@ >= extent_@ ? 0 : fmax(fmin(trail_@, tap_@ + 1) - fmax(lead_@, tap_@), 0)",
  }
end

local FLOAT_POSITIONS = {
  half_pixel = "(@ + 0.5f) / factor_@ - 0.5f",
  pytorch_half_pixel = "length_@ > 1 ? (@ + 0.5f) / factor_@ - 0.5f : 0",
  half_pixel_symmetric = "extent_@ * 0.5f * (1 - length_@ / (factor_@ * extent_@)) + (@ + 0.5f) / factor_@ - 0.5f",
  align_corners = "length_@ > 1 ? (float)@ * (extent_@ - 1) / (length_@ - 1) : 0",
  asymmetric = "@ / factor_@",
}

-- As in ONNX Runtime, a fraction within 1e-6 of a half is a tie.
local FLOAT_ROUNDINGS = {
  floor = "floor(source_@)",
  ceil = "ceil(source_@)",
  round_prefer_floor = "floor(source_@) + (source_@ - floor(source_@) - 0.5f > 1e-6f)",
  round_prefer_ceil = "floor(source_@) + (source_@ - floor(source_@) - 0.5f >= -1e-6f)",
}

-- The step only tells a line how far apart its pixels are.
function axis_parts.in_floats(axis, options)
  local at = "long at_@ = source_@ * 0x1p32f"
  if options.filter == "nearest" then
    at = "int at_@ = " .. FLOAT_ROUNDINGS[options.rounding]
  end
  -- Whatever the scale is, a line needs positions that ascend and stay near the image. Further out the edge repeats.
  return { step = fixed(axis.down, axis.up), scale = axis.scale }, {
    "float factor_@ = fmax(scale_@, 0x1p-126f)",
    "float unbounded_@ = " .. FLOAT_POSITIONS[options.coordinates],
    "float source_@ = fmin(fmax(unbounded_@, -2.0f), extent_@ + 1.0f)",
    at,
  }
end

local function method_of(options)
  if options.filter == "nearest" or options.filter == "area" then
    return options.filter
  elseif options.antialias then
    return "widened"
  end
  return "sampled"
end

local FIXED_TAPS = { nearest = { nearest = 1 }, sampled = { linear = 2, cubic = 4 } }
local LONG_SIZES = util.set({ "step", "start", "stretch", "a", "b", "d" })
local AXIS_NAMES = { { ["extent_@"] = "h", ["length_@"] = "height" }, { ["extent_@"] = "w", ["length_@"] = "width" } }

local function resized(kit, picture, axes, options)
  local filter, method = options.filter, method_of(options)
  local with = { height = axes[1].to, width = axes[2].to }
  if filter == "cubic" then
    with.cubic_a = options.cubic_a
  end
  if method == "widened" then
    with.exclude = options.exclude_outside
  end
  local fields = util.merged(picture:output(), { inputs = { picture:input() }, border = { image = "replicate" },
    over = picture:over("height", "width"), let = {}, long = {}, expr = picture:read("at_y", "at_x"),
    work = { takes_sources = true, line = picture:line({ cpu = "library/resize_line.cl", length = 256, has_memo = true,
      taps = (FIXED_TAPS[method] or {})[filter] }) } })
  for index, name in ipairs({ "y", "x" }) do
    local values, lets = (options.axis_parts or axis_parts[method])(axes[index], options)
    for _, key in ipairs(util.sorted_keys(values)) do
      with[key .. "_" .. name] = values[key]
      if LONG_SIZES[key] then
        table.insert(fields.long, key .. "_" .. name)
      end
    end
    for _, let in ipairs(lets) do
      table.insert(fields.let, (let:gsub("%l+_@", AXIS_NAMES[index]):gsub("@", name)))
    end
  end
  if method == "sampled" then
    fields.is_in_range = filter == "linear" and picture.node.type.class == "integer"
    fields.interpolate = { image = filter .. "(h, w)" }
    fields.inputs_are = { image = { is_fixed = true, cubic_a = with.cubic_a and "cubic_a" } }
  elseif method ~= "nearest" then
    fields.across, fields.factors = "tap_y < taps_y, tap_x < taps_x", { "weight_y", "weight_x" }
    fields.factors_vary_by = { "y", "x" }
    fields.combine, fields.expr = "sum", "float total = " .. fields.expr
  end
  return kit:formula({ picture.node }, fields, with)
end

local function to_extent(from, to)
  return { from = from, to = to, up = sizes.max(to, 1), down = sizes.max(from, 1) }
end

local function filter_option(...)
  return { name = "filter", kind = "word", words = { ... }, usual = "linear", is_static = true,
    help = "how pixels are weighed" }
end

local ANTIALIAS = { name = "antialias", kind = "flag", usual = false, is_static = true,
  help = "widens the filter when shrinking" }

local ROUNDINGS = { "round_prefer_ceil", "round_prefer_floor", "floor", "ceil" }
local CUBIC_A = { label = "cubic_a", usual = -0.75, help = "the cubic's coefficient" }

local resize = {
  help = "Scales an image.",
  types = images.TYPES, inputs = { "image" }, outputs = { "output" }, forms = images.forms(), has_channels = true,
  options = {
    { name = "size", kind = "pair", is_optional = true, help = "the result's" },
    { name = "scale", kind = "factors", is_optional = true, help = "in place of size" },
    filter_option("nearest", "linear", "cubic", "area"),
    ANTIALIAS,
    { name = "exclude_outside", kind = "flag", usual = true, help = "antialiasing gives no weight to what is outside" },
    { name = "coordinates", kind = "word", words = COORDINATES, usual = "half_pixel", help = "as in ONNX" },
    { name = "rounding", kind = "word", words = ROUNDINGS, usual = "round_prefer_ceil",
      help = "how nearest chooses its pixel" },
    images.LAYOUT,
  },
  params = function()
    return { CUBIC_A }
  end,
}

local function check_axis(kit, axis)
  kit:require(axis.to, "a size cannot be negative")
  kit:require(axis.from - sizes.min(axis.to, 1), "an empty image has no pixel to enlarge")
  return axis
end

function resize.body(kit, options, image)
  local picture, by_size = images.picture(kit, image, options.layout), options.size.is_given
  kit:require_equal(by_size + options.scale.is_given, 1, "it needs either a size or a scale")
  local axes = util.map({ picture.h, picture.w }, function(from, index)
    local up, down = table.unpack(options.scale[index])
    local sized = to_extent(from, options.size[index])
    local axis = { from = from, to = sizes.choose(by_size, sized.to, from * up // down),
      up = sizes.choose(by_size, sized.up, up), down = sizes.choose(by_size, sized.down, down) }
    return check_axis(kit, axis)
  end)
  return picture:restore(resized(kit, picture, axes, options))
end

local resample = {
  types = images.TYPES, inputs = { "image" }, only_in_pipelines = true,
  options = {
    { name = "size", kind = "pair" },
    filter_option("nearest", "linear", "cubic"),
    { name = "coordinates", kind = "word", words = COORDINATES, usual = "half_pixel", is_static = true },
    { name = "rounding", kind = "word", words = ROUNDINGS, usual = "round_prefer_ceil", is_static = true },
    images.LAYOUT,
  },
  params = function()
    return { CUBIC_A, { label = "scale_y", usual = 1 }, { label = "scale_x", usual = 1 } }
  end,
}

function resample.body(kit, options, image)
  local picture, scales = images.picture(kit, image, options.layout), { options.scale_y, options.scale_x }
  local axes = util.map({ picture.h, picture.w }, function(from, index)
    return check_axis(kit, util.merged(to_extent(from, options.size[index]), { scale = scales[index] }))
  end)
  return picture:restore(resized(kit, picture, axes, util.merged(options, { axis_parts = axis_parts.in_floats })))
end

local letterbox = {
  help = "Scales an image with no change of aspect, and centres it in a size.",
  types = images.TYPES, inputs = { "image" }, outputs = { "image", "placement" }, forms = images.forms(),
  has_channels = true,
  options = { { name = "size", kind = "pair", help = "the result's" }, filter_option("nearest", "linear"), ANTIALIAS,
    images.LAYOUT },
  params = function()
    return { { label = "value", usual = 114, help = "what the margins hold" } }
  end,
}

function letterbox.fit(from, to)
  local function side(own, other)
    local scaled = (2 * from[own] * to[other] + from[other]) // sizes.max(2 * from[other], 1)
    return sizes.min(to[own], sizes.max(scaled, 1)) * sizes.min(sizes.min(from[1], from[2]), 1)
  end
  local height, width = side(1, 2), side(2, 1)
  return { height = height, width = width, top = (to[1] - height) // 2, left = (to[2] - width) // 2 }
end

local function boxed(kit, options, image)
  local picture = images.picture(kit, image, options.layout)
  local fit = letterbox.fit({ picture.h, picture.w }, options.size)
  local inner = resized(kit, picture, { to_extent(picture.h, fit.height), to_extent(picture.w, fit.width) },
    util.merged(options, { coordinates = 0, rounding = 0, exclude_outside = 1 }))
  local value = image.type.class == "integer" and kit:op("round", options.value) or options.value
  value = value.type == image.type and value or kit:op("cast", value, { output = image.type.name })
  return picture:restore(kit:pad(inner, picture:order(fit.top, fit.left, 0),
    picture:order(options.size[1], options.size[2], picture.channels), value)), picture, fit
end

function letterbox.body(kit, options, image)
  return (boxed(kit, options, image))
end

function letterbox.standalone(kit, options, image)
  local result, picture, fit = boxed(kit, options, image)
  -- An op must have an input, though this one reads none.
  return result, kit:formula({ kit:constant(0, image.type) }, { inputs = { "unused[]" }, over = "i < 4", output = "f32",
    expr = "i == 0 ? (float)width / w : i == 1 ? (float)height / h : i == 2 ? left : top" },
    util.merged(fit, { h = sizes.max(picture.h, 1), w = sizes.max(picture.w, 1) }))
end

return { resize = resize, resample = resample, letterbox = letterbox }

-- warp, remap and crop_resize: an image read at positions that come from a tensor.

local images = require("library.images")
local sizes = require("lib.sizes")
local types = require("types")
local util = require("lib.util")

local FILTER = { name = "filter", kind = "word", words = { "nearest", "linear", "cubic" }, usual = "linear",
  is_static = true, help = "how pixels are weighed" }

-- `how` has the second input's `axes` and `rank`, and the `lets` that give at_y and at_x. `size_of` gives the result's
-- height and width, and may add sizes for the lets.
local function sampling(help, name, how, own_options, size_of)
  local op = { help = help, types = images.TYPES, inputs = { "image", name }, outputs = { "output" },
    has_channels = true, forms = images.forms(("%s[..., %s]"):format(name, how.axes)), params = images.border_value,
    options = util.joined(own_options, { FILTER, images.border("constant"), images.LAYOUT }) }
  function op.others()
    return { { types.f32 } }
  end
  function op.body(kit, options, image, second)
    local picture = images.picture(kit, image, options.layout)
    local with = { border = options.border, value = options.value }
    with.height, with.width = size_of(kit, options, picture, second, with)
    local fields = util.merged(picture:output(), {
      inputs = { picture:input(), ("%s[%s]"):format(name, how.axes) },
      inputs_are = { image = images.HAS_BORDER, [name] = { is_trusted = true } },
      interpolate = { image = options.filter .. "(h, w)" },
      over = picture:over("height", "width"), let = how.lets, expr = picture:read("at_y", "at_x"),
      work = { takes_sources = true, line = picture:line({ cpu = "library/warp_line.cl", length = 256 }) },
    })
    return picture:restore(kit:formula({ picture.node, picture:beside(second, how.rank) }, fields, with))
  end
  return op
end

-- Positions are homogeneous, so the adjugate does as well as the inverse.
local function matrix_lets()
  local lets = {}
  for column = 0, 2 do
    -- A read under a condition would stay in a CPU's loop, as a gather.
    for _, let in ipairs({ "m0# = matrix(0, #)", "m1# = matrix(1, #)", "last# = matrix(rows - 1, #)",
      "m2# = rows == 3 ? last# : " .. column // 2 }) do
      lets[#lets + 1] = "float " .. let:gsub("#", column)
    end
  end
  for row = 0, 2 do
    for column = 0, 2 do
      local a, b, c, d = (column + 1) % 3, (column + 2) % 3, (row + 1) % 3, (row + 2) % 3
      lets[#lets + 1] = ("float a%d%d = inverse ? m%d%d : m%d%d * m%d%d - m%d%d * m%d%d"):format(row, column,
        row, column, a, c, b, d, a, d, b, c)
    end
  end
  return util.joined(lets, { "float depth = a20 * x + (a21 * y + a22)",
    "float at_x = (a00 * x + (a01 * y + a02)) / depth", "float at_y = (a10 * x + (a11 * y + a12)) / depth" })
end

local function box_lets()
  local lets = {}
  for _, axis in ipairs({ { "x", 0, "width" }, { "y", 1, "height" } }) do
    for _, let in ipairs({
      ("float from_@ = box(%d)"):format(axis[2]),
      ("float to_@ = box(%d)"):format(axis[2] + 2),
      "float low_@ = from_@ < to_@ ? from_@ : to_@",
      "float high_@ = (from_@ < to_@ ? to_@ : from_@) - 1",
      ("float free_@ = from_@ + (@ + 0.5f) * ((to_@ - from_@) / %s) - 0.5f"):format(axis[3]),
      "float at_@ = free_@ < low_@ || high_@ < low_@ ? low_@ : free_@ > high_@ ? high_@ : free_@",
    }) do
      lets[#lets + 1] = let:gsub("@", axis[1])
    end
  end
  return lets
end

return {
  warp = sampling("Applies affine or perspective matrices to an image.", "matrix",
    { axes = "rows, 3", rank = 2, lets = matrix_lets() },
    { { name = "size", kind = "pair", is_optional = true, help = "the result's, by default the image's" },
      { name = "inverse", kind = "flag", usual = false, help = "the matrix goes from the result to the image" } },
    function(kit, options, picture, matrix, with)
      local rows, size = kit:axes(matrix, 2, "a matrix [..., 2, 3] or [..., 3, 3]"), options.size
      kit:require(sizes.min(rows - 2, 3 - rows), "a matrix has 2 or 3 rows")
      with.inverse = options.inverse
      return sizes.choose(size.is_given, size[1], picture.h), sizes.choose(size.is_given, size[2], picture.w)
    end),
  remap = sampling("Reads an image at the (x, y) that a map gives for each pixel.", "map",
    { axes = "map_h, map_w, 2", rank = 3, lets = { "float at_x = map(y, x, 0)", "float at_y = map(y, x, 1)" } }, {},
    function(kit, _, _, map)
      return kit:axes(map, 3, "a map [..., h, w, 2]")
    end),
  crop_resize = sampling("Scales boxes of an image to one size.", "box", { axes = "4", rank = 1, lets = box_lets() },
    { { name = "size", kind = "pair", help = "the result's" } },
    function(_, options)
      return options.size[1], options.size[2]
    end),
}

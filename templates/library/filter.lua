-- filter and separable_filter.

local images = require("library.images")
local types = require("types")
local util = require("lib.util")

-- A task's patch, and the most horizontal weights that it applies at once.
local ROWS, COLUMNS, PIECE = 4, 256, 64

local function filtering(help, ...)
  local others = util.map({ ... }, function() return types.f32 end)
  return { help = help, types = images.TYPES, outputs = { "output" }, has_channels = true, converts = true,
    inputs = util.map({ "image", ... }, function(text) return text:match("%a+") end), forms = images.forms(...),
    options = { images.border("reflect"), images.LAYOUT }, params = images.border_value,
    others = function() return { others } end }
end

local filter = filtering("Correlates each channel of an image with weights.", "weights[kh, kw]")

function filter.body(kit, options, image, weights)
  local picture = images.picture(kit, image, options.layout)
  local fields = util.merged(picture:output(options.output), {
    inputs = { picture:input(), "weights[kh, kw]" }, inputs_are = { image = images.HAS_BORDER },
    over = picture:over("h", "w"), across = "i < kh, j < kw", combine = "sum",
    expr = "weights(i, j) * " .. picture:read("y + i - kh / 2", "x + j - kw / 2"),
  })
  return picture:restore(kit:formula({ picture.node, picture:beside(weights, 2) }, fields,
    { border = options.border, value = options.value }))
end

local separable = filtering("Correlates each channel of an image with the product of two vectors.", "vertical[kh]",
  "horizontal[kw]")

-- For many channels. The first pass also filters the rows of the border, so that the second needs none.
local function in_two_launches(kit, options, picture, vertical, horizontal, with)
  local rows = kit:formula({ picture.node, horizontal }, {
    inputs = { picture:input(), "weights[kw]" }, inputs_are = { image = images.HAS_BORDER }, output = "f32",
    over = picture:over("h + kh - 1", "w"), across = "j < kw", combine = "sum",
    expr = "weights(j) * " .. picture:read("y - kh / 2", "x + j - kw / 2"),
  }, { border = with.border, value = with.value, kh = with.kh })
  return kit:formula({ rows, vertical }, util.merged(picture:output(options.output), {
    inputs = { picture:input(), "weights[kh]" }, inputs_are = { image = { is_trusted = true } },
    over = picture:over("height", "w"), across = "i < kh", combine = "sum",
    expr = "weights(i) * " .. picture:read("y + i", "x"),
  }), { height = picture.h })
end

local function in_patches(kit, options, picture, vertical, horizontal, with)
  local depth = not picture.is_planar and picture.channels or 1
  picture.has_planes = picture.has_planes or picture.channels and picture.is_planar
  local extents = { picture.h, picture.w, not picture.is_planar and picture.channels or nil }
  return kit:task({ template = "library/separable_*.cl", with = util.merged(with, { h = picture.h, w = picture.w }),
    settings = { depth = depth, rows = ROWS, columns = COLUMNS, piece = PIECE },
    across = { ROWS * COLUMNS * depth, with.kh + with.kw },
    loops = { { "band", (picture.h + ROWS - 1) // ROWS }, { "strip", (picture.w + COLUMNS - 1) // COLUMNS } },
    inputs = { { "image", picture.node, table.unpack(extents) }, { "vertical", picture:beside(vertical, 1), with.kh },
      { "horizontal", picture:beside(horizontal, 1), with.kw } },
    outputs = { { "output", options.output or picture.node.type, table.unpack(extents) } } })
end

function separable.body(kit, options, image, vertical, horizontal)
  local picture = images.picture(kit, image, options.layout)
  local with = { border = options.border, value = options.value, kh = kit:axes(vertical, 1, "a vector of weights"),
    kw = kit:axes(horizontal, 1, "a vector of weights") }
  kit:require(with.kh - 1, "vertical has no weights")
  local make = picture.has_many and in_two_launches or in_patches
  return picture:restore(make(kit, options, picture, vertical, horizontal, with))
end

return { filter = filter, separable_filter = separable }

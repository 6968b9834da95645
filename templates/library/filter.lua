-- filter and separable_filter.

local images = require("library.images")
local types = require("types")
local util = require("lib.util")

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
  return picture:restore(kit:formula({ picture.node, picture:beside(weights, 2) }, util.merged(picture:output(options.output), {
    inputs = { picture:input(), "weights[kh, kw]" }, inputs_are = { image = images.HAS_BORDER },
    over = picture:over("h", "w"), across = "i < kh, j < kw", combine = "sum",
    expr = "weights(i, j) * " .. picture:read("y + i - kh / 2", "x + j - kw / 2"),
  }), { border = options.border, value = options.value }))
end

local separable = filtering("Correlates each channel of an image with the product of two vectors.", "vertical[kh]",
  "horizontal[kw]")

-- The first pass also filters the rows of the border, so that the second needs none.
function separable.body(kit, options, image, vertical, horizontal)
  local picture, taps = images.picture(kit, image, options.layout), kit:axes(vertical, 1, "a vector of weights")
  kit:require(taps - 1, "vertical has no weights")
  local rows = kit:formula({ picture.node, picture:beside(horizontal, 1) }, {
    inputs = { picture:input(), "weights[kw]" }, inputs_are = { image = images.HAS_BORDER }, output = "f32",
    over = picture:over("h + kh - 1", "w"), across = "j < kw", combine = "sum",
    expr = "weights(j) * " .. picture:read("y - kh / 2", "x + j - kw / 2"),
  }, { border = options.border, value = options.value, kh = taps })
  return picture:restore(kit:formula({ rows, picture:beside(vertical, 1) }, util.merged(picture:output(options.output), {
    inputs = { picture:input(), "weights[kh]" }, inputs_are = { image = { is_trusted = true } },
    over = picture:over("height", "w"), across = "i < kh", combine = "sum", expr = "weights(i) * " .. picture:read("y + i", "x"),
  }), { height = picture.h }))
end

return { filter = filter, separable_filter = separable }

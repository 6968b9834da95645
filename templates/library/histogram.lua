-- histogram. Each task counts one patch of the image in a window of the bins, and a second launch adds the patches.

local images = require("library.images")
local sizes = require("lib.sizes")
local types = require("types")
local util = require("lib.util")

local MAX_BINS, WINDOW, LEAST_PATCH, COUNTING_COST = 65536, 1024, 32768, 8

local histogram = {
  help = "Counts each channel's values in equal bins.",
  types = images.TYPES, inputs = { "image" }, outputs = { "output" }, has_channels = true,
  options = { { name = "bins", kind = "size", usual = 256, help = "how many" }, images.LAYOUT },
}

function histogram.forms(fixed)
  return util.joined({ { "image[n]" } }, images.forms()(fixed))
end

function histogram.params(type)
  return { { label = "low", usual = 0, help = "where the first bin starts" },
    { label = "high", usual = type == types.u8 and 256 or 1,
      help = "where the last bin ends, by default 1 for floats" } }
end

local function parts_of(extent, length)
  return (extent + length - 1) // length
end

function histogram.body(kit, options, image)
  local is_vector = #image.shape == 1 and not image.shape.leading
  local rows_of_pixels = is_vector and kit:view("broadcast", image, { shape = { 1, image.shape[1] } }) or image
  local picture = images.picture(kit, rows_of_pixels, options.layout, true)
  local bins, h, w = options.bins, picture.h, picture.w
  kit:require(sizes.min(bins - 1, MAX_BINS - bins), ("bins must be from 1 to %d"):format(MAX_BINS))
  local patch = sizes.max(LEAST_PATCH, 16 * bins)
  local rows = sizes.max(patch // sizes.max(w, 1), 1)
  local bands, strips = parts_of(h, rows), parts_of(w, patch)
  local counts = kit:task({ template = "library/histogram.cl",
    settings = { most_bins = WINDOW, count = picture.channels or 1,
      is_interleaved = picture.channels ~= nil and not picture.is_planar,
      read = ("IMAGE(%s)"):format(table.concat(picture:order("y", "x", "k"), ", ")) },
    with = { h = h, w = w, rows = rows, columns = patch, strips = strips, bins = bins,
      low = options.low, high = options.high },
    loops = { { "band", bands }, { "strip", strips }, { "window", parts_of(bins, WINDOW) } },
    across = { patch, picture.channels or 1, COUNTING_COST },
    inputs = { { "image", picture.node, table.unpack(picture:order(h, w, picture.channels)) } },
    outputs = { { "counts", types.i32, bands * strips, picture.channels or 1, bins } } })
  return kit:formula({ counts }, { inputs = { "counts[patches, c, bins]" }, across = "patch < patches", combine = "sum",
    over = picture.channels and "k < c, bin < bins" or "bin < bins", output = "i32", finish = "sum",
    expr = ("int sum = counts(patch, %s, bin)"):format(picture.channels and "k" or 0) }, {})
end

return { histogram = histogram }

-- grid_sample and roi_align: feature maps that are read between their elements.

local shapes = require("lib.shapes")
local types = require("types")

local CHANNELS_IN_TASK = 32
local AXES = { "w", "h", "d" } -- As a grid lists its coordinates.

local grid_sample = {
  types = { types.f32, types.f64 }, inputs = { "maps", "points" }, only_in_pipelines = true,
  options = {
    { name = "filter", kind = "word", words = { "nearest", "linear", "cubic" }, usual = "linear", is_static = true },
    { name = "border", kind = "word", words = { "zeros", "replicate", "reflect" }, usual = "zeros", is_static = true },
    { name = "align_corners", kind = "flag", usual = false, is_static = true },
    { name = "in_pixels", kind = "flag", usual = false, is_static = true },
  },
}

function grid_sample.others(type)
  return { { type } }
end

local function border_of(options)
  if options.border == "reflect" and not options.align_corners then
    return "symmetric"
  end
  return options.border ~= "zeros" and options.border or 0
end

function grid_sample.body(kit, options, maps, points)
  local _, rank = kit:axes(points, 2, "points [..., count, 1 to 3]")
  if not AXES[rank] then
    shapes.fail("a point has 1 to 3 coordinates")
  end
  local position = options.in_pixels and "points(i, %d)"
    or options.align_corners and "(points(i, %d) + 1) / 2 * (%s - 1)" or "((points(i, %d) + 1) * %s - 1) / 2"
  if options.filter == "nearest" then
    position = "rint(" .. position .. ")"
  end
  local axes, lets = {}, {}
  for place, axis in ipairs({ table.unpack(AXES, 1, rank) }) do
    table.insert(axes, 1, axis)
    lets[place] = ("%s at_%s = %s"):format(maps.type.storage, axis, position:format(place - 1, axis))
  end
  local listed = table.concat(axes, ", ")
  return kit:formula({ maps, points }, {
    inputs = { ("maps[c, %s]"):format(listed), ("points[count, %d]"):format(rank) },
    border = { maps = border_of(options) }, interpolate = { maps = ("%s(%s)"):format(options.filter, listed) },
    over = "k < c, i < count", let = lets, output = maps.type.name,
    expr = ("maps(k, %s)"):format(listed:gsub("%a", "at_%0")) }, {})
end

local roi_align = {
  types = { types.f32, types.f64 }, inputs = { "maps", "boxes", "owners" }, only_in_pipelines = true,
  options = {
    { name = "size", kind = "pair" },
    { name = "samples", kind = "size", usual = 0 },
    { name = "combine", kind = "word", words = { "mean", "max" }, usual = "mean", is_static = true },
    { name = "half_pixel", kind = "flag", usual = true, is_static = true },
  },
}

function roi_align.others(type)
  return { { type, types.i64 } }
end

function roi_align.params()
  return { { label = "scale", usual = 1 } }
end

function roi_align.body(kit, options, maps, boxes, owners)
  local n, c, h, w = kit:axes(maps, 4, "maps [n, c, h, w]")
  local count, height, width = kit:axes(owners, 1, "owners [count]"), options.size[1], options.size[2]
  kit:require(options.samples, "samples cannot be negative")
  return kit:task({ template = "library/roi_align.cl", across = { height, width, 16 * CHANNELS_IN_TASK },
    settings = { channels = CHANNELS_IN_TASK, combine = options.combine, half_pixel = options.half_pixel },
    loops = { { "box", count }, { "block", (c + CHANNELS_IN_TASK - 1) // CHANNELS_IN_TASK } },
    with = { n = n, c = c, h = h, w = w, height = height, width = width, samples = options.samples,
      scale = options.scale },
    inputs = { { "maps", maps, n, c, h, w }, { "boxes", boxes, count, 4 }, { "owners", owners, count } },
    outputs = { { "pooled", maps.type, count, c, height, width } } })
end

return { grid_sample = grid_sample, roi_align = roi_align }

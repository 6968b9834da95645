-- top_k and nms. Both sort keys of 64 bits: a value's rank, and then the complement of its index.

local axes = require("library.axes")
local sizes = require("lib.sizes")
local types = require("types")
local util = require("lib.util")

local LEAST_PART = 8192

local top_k = {
  help = "Finds the k largest along an axis, in order.",
  types = util.map(types.of("integer float"), function(type) return type.size <= 4 and type or nil end),
  inputs = { "x" }, outputs = { "values", "indices" }, forms = axes.forms,
  options = { { name = "k", kind = "size", help = "how many" }, axes.option(-1),
    { name = "largest", kind = "flag", usual = true, help = "if not, the smallest" } },
}

-- Each part of a row offers its best k, and a second launch picks among those.
function top_k.body(kit, options, x)
  return axes.along(kit, x, options.axis, function(rows)
    local k, n = options.k, rows.shape[#rows.shape]
    kit:require(sizes.min(k, n - k), "k must be from 0 to the extent of the axis")
    local length = sizes.max(LEAST_PART, 8 * k)
    local parts = (n + length - 1) // length
    local offers = kit:task({ template = "library/offer.cl", loops = { { "part", parts } },
      with = { n = n, k = k, length = length, largest = options.largest }, inputs = { { "x", rows, n } },
      outputs = { { "offers", types.u64, parts * k }, { "pool", types.u64, n } } })
    local values, indices = kit:task({ template = "library/pick.cl", with = { offered = parts * k, k = k },
      inputs = { { "offers", offers, parts * k }, { "x", rows, n } },
      outputs = { { "values", x.type, k }, { "indices", types.i32, k }, { "pool", types.u64, parts * k } } })
    return values, indices
  end)
end

local nms = {
  help = "Keeps the best boxes that do not overlap better ones. A third input gives each box's class.",
  types = { types.f16, types.f32 }, inputs = { "boxes", "scores" }, outputs = { "indices", "count" },
  options = { { name = "capacity", kind = "size", usual = 300, help = "the most boxes that stay" } },
}

function nms.others(type)
  return { { type }, { type, types.i32 } }
end

function nms.params()
  return { { label = "iou_threshold", usual = 0.5, help = "an overlap above it drops a box" },
    { label = "score_threshold", usual = -math.huge, help = "only a score above it counts" } }
end

function nms.forms(_, count)
  return { { "boxes[..., n, 4]", "scores[..., n]", count == 3 and "classes[..., n]" or nil } }
end

function nms.body(kit, options, boxes, scores, classes)
  local n, capacity = kit:axes(boxes, 2, "boxes [..., n, 4]"), options.capacity
  kit:require(capacity, "capacity cannot be negative")
  local indices, count = kit:task({ template = "library/nms.cl",
    with = { n = n, capacity = capacity, iou_threshold = options.iou_threshold,
      score_threshold = options.score_threshold },
    inputs = { { "boxes", boxes, n, 4 }, { "scores", scores, n }, classes and { "classes", classes, n } },
    outputs = { { "indices", types.i32, capacity }, { "count", types.i32 }, { "pool", types.u64, n },
      { "kept", types.f32, 5, sizes.min(capacity, n) } } })
  return indices, count
end

return { top_k = top_k, nms = nms }

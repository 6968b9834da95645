-- top_k and nms. Both sort keys of 64 bits: a value's rank, and then the complement of its index.

local axes = require("library.axes")
local sizes = require("lib.sizes")
local types = require("types")

local LEAST_PART, SORTING_COST = 8192, 32

local top_k = {
  help = "Finds the k largest along an axis, in order.",
  types = types.of("integer float"),
  inputs = { "x" }, outputs = { "values", "indices" }, forms = axes.forms,
  options = { { name = "k", kind = "size", help = "how many" }, axes.option(-1),
    { name = "largest", kind = "flag", usual = true, help = "if not, the smallest" } },
}

-- Each part of a row offers its best k, and a second launch picks among those.
local function best_of_narrow(kit, rows, k, largest)
  local n = rows.shape[#rows.shape]
  local length = sizes.max(LEAST_PART, 8 * k)
  local parts = (n + length - 1) // length
  local offers = kit:task({ template = "library/offer.cl", loops = { { "part", parts } },
    across = { length, SORTING_COST },
    with = { n = n, k = k, length = length, largest = largest }, inputs = { { "x", rows, n } },
    outputs = { { "offers", types.u64, parts * k }, { "pool", types.u64, n } } })
  local values, indices = kit:task({ template = "library/pick.cl", with = { offered = parts * k, k = k },
    across = { parts * k, SORTING_COST },
    inputs = { { "offers", offers, parts * k }, { "x", rows, n } },
    outputs = { { "values", rows.type, k }, { "indices", types.i32, k }, { "pool", types.u64, parts * k } } })
  return values, indices
end

-- Expressions that order the 64-bit `value` as an unsigned integer, in the way of library/rank_of.cl.
local WIDE_RANKS = {
  u64 = "value",
  i64 = "value ^ LONG_MIN",
  f64 = "value != value ? -1 : value == 0 ? LONG_MIN : as_long(value) ^ (as_long(value) >> 63 | LONG_MIN)",
}

-- A key has room for half of a rank. Ties keep their order, so a sort by the low halves can precede the high ones.
local function best_of_wide(kit, rows, k, largest)
  local function half(inputs, read, shift)
    return kit:formula(inputs, { inputs = { "x[n]", "order[n]" }, over = "i < n", output = "u32",
      let = { rows.type.storage .. " value = " .. read, "ulong rank = " .. WIDE_RANKS[rows.type.name] },
      expr = ("(uint)(rank >> %d)"):format(shift) }, {})
  end
  local _, order = best_of_narrow(kit, half({ rows }, "x(i)", 0), rows.shape[#rows.shape], largest)
  local _, best = best_of_narrow(kit, half({ rows, order }, "x(order(i))", 32), k, largest)
  return kit:formula({ rows, order, best }, { inputs = { "x[n]", "order[n]", "best[k]" }, over = "i < k",
    let = { "int index = order(best(i))" }, outputs = { rows.type.name .. " values", "i32 indices" },
    expr = { "x(index)", "index" } }, {})
end

function top_k.body(kit, options, x)
  return axes.along(kit, x, options.axis, function(rows)
    local k, n = options.k, rows.shape[#rows.shape]
    kit:require(sizes.min(k, n - k), "k must be from 0 to the extent of the axis")
    if x.type.size == 8 then
      return best_of_wide(kit, rows, k, options.largest)
    end
    return best_of_narrow(kit, rows, k, options.largest)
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
  local indices, count = kit:task({ template = "library/nms.cl", across = { n, SORTING_COST + sizes.min(capacity, n) },
    with = { n = n, capacity = capacity, iou_threshold = options.iou_threshold,
      score_threshold = options.score_threshold },
    inputs = { { "boxes", boxes, n, 4 }, { "scores", scores, n }, classes and { "classes", classes, n } },
    outputs = { { "indices", types.i32, capacity }, { "count", types.i32 }, { "pool", types.u64, n },
      { "kept", types.f32, 5, sizes.min(capacity, n) } } })
  return indices, count
end

return { top_k = top_k, nms = nms }

-- cumsum, compact and iota.

local axes = require("library.axes")
local shapes = require("lib.shapes")
local types = require("types")

local COLUMNS = 256

local cumsum = {
  help = "Sums the elements up to each one along an axis.",
  types = types.of("integer float"), inputs = { "x" }, outputs = { "output" }, forms = axes.forms,
  options = { axes.option(-1),
    { name = "exclusive", kind = "flag", usual = false, help = "leaves out each element's own" },
    { name = "reverse", kind = "flag", usual = false, help = "sums from the end" } },
}

function cumsum.body(kit, options, x)
  local shape, place = x.shape, axes.place(x, options.axis)
  local n = shape[place]
  local with = { n = n, exclusive = options.exclusive, reverse = options.reverse }
  if place == #shape or shape.leading then
    return axes.along(kit, x, options.axis, function(rows)
      return kit:task({ template = "library/scan_*.cl", settings = { compacts = false }, with = with, across = { n, 8 },
        inputs = { { "x", rows, n } }, outputs = { { "sums", x.type, n } } })
    end)
  end
  with.inner = shapes.count(shape, place + 1, #shape)
  local columns = kit:view("reshape", x, { shape = { shapes.count(shape, 1, place - 1), n, with.inner } })
  local sums = kit:task({ template = "library/scan_columns.cl", settings = { columns = COLUMNS }, with = with,
    across = { n, 8 * COLUMNS },
    loops = { { "block", (with.inner + COLUMNS - 1) // COLUMNS } }, inputs = { { "x", columns, n, with.inner } },
    outputs = { { "sums", x.type, n, with.inner } } })
  return kit:view("reshape", sums, { shape = shapes.copy(shape) })
end

local compact = {
  help = "Moves the entries whose mask is true to the front.",
  types = types.of("bool integer float complex"), inputs = { "x", "mask" }, outputs = { "values", "indices", "count" },
  options = {}, list_type = types.bool,
}

function compact.others()
  return { { types.bool } }
end

function compact.forms()
  local forms = {}
  for rank = 1, 3 do
    forms[#forms + 1] = { axes.format("x", rank), axes.format("mask", rank) }
    forms[#forms + 1] = { axes.format("x", rank + 1), axes.format("mask", rank) }
  end
  return forms
end

function compact.body(kit, _, x, mask)
  local n, has_rows = kit:axes(mask, 1, "a mask [..., n]"), #x.shape > #mask.shape
  if #x.shape - #mask.shape ~= (has_rows and 1 or 0) then
    shapes.fail("x must be [..., n] or [..., n, d] for a mask [..., n], but they are %s and %s",
      shapes.format_tensor(x), shapes.format_tensor(mask))
  end
  kit:require_equal(x.shape[#mask.shape], n, "the mask must have an entry for each of x")
  local indices, count = kit:task({ template = "library/scan_*.cl", settings = { compacts = true }, with = { n = n },
    across = { n, 8 },
    inputs = { { "x", mask, n } }, outputs = { { "indices", types.i32, n }, { "count", types.i32 } } })
  local gather = { inputs = { "x[n]", "indices[n]" }, over = "i < n", expr = "x(indices(i))" }
  if has_rows then
    gather = { inputs = { "x[n, d]", "indices[n]" }, over = "i < n, j < d", expr = "x(indices(i), j)" }
  end
  return kit:rearrange({ x, indices }, gather, {}), indices, count
end

local iota = {
  types = { types.i32, types.i64 }, inputs = { "starts" }, only_in_pipelines = true,
  options = { { name = "count", kind = "size" } },
}

function iota.body(kit, options, starts)
  kit:require(options.count, "count cannot be negative")
  local counts_from_zero = #starts.shape == 0 and starts.bytes ~= nil and not starts.bytes:find("[^\0]")
  return kit:formula({ starts }, { inputs = { "start[]" }, over = "i < count", output = starts.type.name,
    expr = "start() + i", work = { counts_from_zero = counts_from_zero } }, { count = options.count })
end

return { cumsum = cumsum, compact = compact, iota = iota }

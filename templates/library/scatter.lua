-- scatter. Each task owns a part of the result, and applies the updates that fall there in their order. So repeated
-- indices never race, and a sum is the same at every run.

local sizes = require("lib.sizes")
local types = require("types")

local PART_ELEMENTS, MOST_PARTS = 4096, 128

local scatter = {
  types = types.of("bool integer float"), inputs = { "data", "indices", "updates" }, only_in_pipelines = true,
  options = { { name = "combine", kind = "word", words = { "last", "add", "mul", "min", "max" }, usual = "last",
    is_static = true } },
}

function scatter.others(type)
  return { { types.i64, type }, { types.i32, type } }
end

function scatter.body(kit, options, data, indices, updates)
  local n, width = kit:axes(data, 2, "data [..., n, width]")
  local count = kit:axes(indices, 1, "indices [..., count]")
  local rows, columns = kit:axes(updates, 2, "updates [..., count, width]")
  kit:require_equal(rows, count, "it needs a row of updates for each index")
  kit:require_equal(columns, width, "its updates must be as wide as its data")
  local parts = sizes.min((n * width + PART_ELEMENTS - 1) // PART_ELEMENTS, MOST_PARTS)
  return kit:task({ template = "library/scatter.cl", settings = { combine = options.combine },
    loops = { { "part", parts } }, with = { n = n, width = width, count = count, parts = parts },
    inputs = { { "data", data, n, width }, { "indices", indices, count }, { "updates", updates, count, width } },
    outputs = { { "result", data.type, n, width } } })
end

return { scatter = scatter }

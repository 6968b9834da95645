-- The pad engine's strategies. gen/lua/engines.lua describes a row.

local map = require("map.strategies")

-- A GPU's vector is a word. The list of rows takes two bytes of the profile's tile for each element.
local function in_words(of, profile)
  local lanes = math.max(1, 4 // of.output.size)
  local elements = math.min(lanes > 1 and 16 or 8, profile.tile_bytes // 2 // profile.group)
  return { lanes = lanes, run = math.max(1, elements // lanes) }
end

return {
  ["pad.tiles"] = map["map.tiles"],
  ["pad.general"] = {
    job = "engines/pad/general_job.h",
    scalar = true,
    cpu = { template = "pad/general_cpu.cl" },
    gpu = { template = "pad/general_gpu.cl" },
  },
  ["pad.short"] = {
    job = "engines/pad/rows_job.h",
    template = "pad/short_gpu.cl",
    tunes = { "group", "tile_bytes" },
    traits = in_words,
    costs = { "longest_row" },
    trials = function(n)
      return { { op = "pad", shape = { n // 11, 11 }, options = { before = { 0, 2 }, after = { 0, 2 } } } }
    end,
  },
  ["pad.rows"] = {
    job = "engines/pad/rows_job.h",
    costs = { "launch_elements", "border_cost" },
    tunes = { "group", "vector_bytes", "run" },
    cpu = { template = "pad/rows_cpu.cl" },
    gpu = { template = "pad/rows_gpu.cl" },
    trials = function(n)
      return { { op = "pad", shape = { n // 500, 500 }, options = { before = { 0, 2 }, after = { 0, 2 } } } }
    end,
  },
}

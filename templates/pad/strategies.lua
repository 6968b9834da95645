-- The pad engine's strategies. gen/lua/engines.lua describes a row.

local map = require("map.strategies")

return {
  ["pad.tiles"] = map["map.tiles"],
  ["pad.general"] = {
    job = "engines/pad/general_job.h",
    scalar = true,
    cpu = { template = "pad/general_cpu.cl" },
    gpu = { template = "pad/general_gpu.cl" },
  },
  ["pad.rows"] = {
    job = "engines/pad/rows_job.h",
    tunes = { "group", "vector_bytes", "run" },
    cpu = { template = "pad/rows_cpu.cl" },
    gpu = { template = "pad/rows_gpu.cl" },
    trials = function(n)
      return { { op = "pad", shape = { n // 500, 500 }, options = { before = { 0, 2 }, after = { 0, 2 } } } }
    end,
  },
}

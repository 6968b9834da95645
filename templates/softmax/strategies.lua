-- The softmax engine's strategies. gen/lua/engines.lua describes a row.

local JOB = "engines/softmax/softmax_job.h"

return {
  ["softmax.general"] = { job = JOB, template = "softmax/columns.cl", scalar = true },
  ["softmax.rows"] = {
    job = JOB,
    cpu = { template = "softmax/rows_cpu.cl", tunes = { "vector_bytes", "tile_bytes" } },
    gpu = { template = "softmax/rows_gpu.cl", tunes = { "group", "unroll" } },
    trials = function(n)
      return { { shape = { n // 1000, 1000 } }, { shape = { n // 6000, 6000 } } }
    end,
  },
  ["softmax.columns"] = {
    job = JOB,
    template = "softmax/columns.cl",
    tunes = { "group", "vector_bytes" },
    trials = function(n)
      return { { shape = { n // 10 // 4000, 10, 4000 }, options = { axes = { 1 } } } }
    end,
  },
}

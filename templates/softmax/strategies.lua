-- The softmax engine's strategies. gen/lua/engines.lua describes a row.

local family = require("lib.family")

local JOB = "engines/softmax/softmax_job.h"

-- The elements that a GPU's work-item holds. A work-group's together fit the profile's tile.
local function held(of, profile)
  return math.max(2, math.min(16, profile.tile_bytes // of.step.output.size // profile.group))
end

return {
  ["softmax.general"] = {
    job = JOB,
    template = "softmax/general.cl",
    scalar = true,
    costs = { "task_elements", "most_task_elements" },
  },
  ["softmax.rows"] = {
    job = JOB,
    costs = { "task_elements", "most_task_elements", "launch_rounds", "least_row_vectors", "most_row_threads" },
    cpu = { template = "softmax/rows_cpu.cl", tunes = { "vector_bytes", "tile_bytes" } },
    gpu = { template = "softmax/rows_gpu.cl", tunes = { "group", "unroll" } },
    trials = function(n)
      return { { shape = { n // 1000, 1000 } }, { shape = { n // 6000, 6000 } } }
    end,
  },
  ["softmax.short"] = {
    job = "engines/softmax/short_job.h",
    template = "softmax/short_gpu.cl",
    costs = { "longest_row", "longest_narrow_row" },
    tunes = { "group", "tile_bytes" },
    traits = function(of, profile)
      return { unroll = held(of, profile) }
    end,
    trials = function(n)
      return { { shape = { n // 6, 6 } }, { shape = { n // 111, 111 } } }
    end,
  },
  ["softmax.strided"] = {
    job = "engines/softmax/strided_job.h",
    replaces = "columns",
    costs = { "task_elements", "gather_cost", "launch_rounds", "coalesced_items", "most_joined", "cached_elements",
      "least_chunked_row" },
    cpu = {
      template = "softmax/strided_cpu.cl",
      tunes = { "vector_bytes", "tile_bytes", "waves" },
      traits = function(of, profile)
        return { lanes = family.lanes({ inputs = of.inputs, output = of.step.output }, profile) }
      end,
    },
    gpu = {
      template = "softmax/strided_gpu.cl",
      scalar = true,
      tunes = { "group", "tile_bytes", "waves" },
      traits = function(of, profile)
        return { unroll = held(of, profile) }
      end,
    },
    trials = function(n)
      return {
        { shape = { n // 10 // 4000, 10, 4000 }, options = { axes = { 1 } } },
        { shape = { n // 50, 50 }, options = { axes = { 0 } } },
      }
    end,
  },
}

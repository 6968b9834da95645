-- The index engine. It has no ops of its own: gen/lua/indexed/ makes one for each tree of a pipeline's stages.

local has_loops = require("index.stages").has_loops

local JOB = "engines/index/index_job.h"
local RUN_ON_CPU, LANES_ON_GPU = 4096, 4

-- A unit is a run along one row, and a work-item takes `unroll` of them.
local function runs(is_fast)
  return {
    job = JOB,
    cpu = {
      template = "index/runs_cpu.cl",
      traits = function(family)
        return { lanes = 1, run = RUN_ON_CPU, unroll = has_loops(family.root) and 2 or 8, is_fast = is_fast }
      end,
    },
    gpu = {
      template = "index/runs_gpu.cl",
      traits = function(family)
        return { lanes = is_fast and not has_loops(family.root) and LANES_ON_GPU or 1, run = 1, unroll = 1,
          is_fast = is_fast }
      end,
    },
  }
end

return {
  ops = {},
  strategies = {
    ["index.general"] = runs(false),
    ["index.rows"] = runs(true),
    ["index.tasks"] = { job = JOB, scalar = true, template = "index/tasks.cl" },
  },
}

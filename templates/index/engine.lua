-- The index engine. It has no ops of its own: gen/lua/fusion/lower.lua makes one for each tree of stages.

local stages = require("index.stages")
local util = require("lib.util")

local JOB = "engines/index/index_job.h"
local RUN_ON_CPU, LANES_ON_GPU = 4096, 4

-- A line that is shorter than its run gains from many rows, and so does a row that is known to be short.
local function cpu_traits(root, is_fast)
  local lined, width = is_fast and stages.lined(root, "cpu"), root.extents[stages.inner_place(root)]
  if lined and lined.line.length < RUN_ON_CPU then
    return { run = 4 * RUN_ON_CPU, unroll = 32 }
  end
  local rows = math.type(width) and RUN_ON_CPU // math.max(width, 16) or 0
  return { run = RUN_ON_CPU, unroll = stages.has_loops(root) and 2 or math.max(rows, 8) }
end

-- A line fills a whole vector.
local function gpu_lanes(root, profile)
  local lined = stages.lined(root, "gpu")
  local filling = lined and math.min(profile.vector_bytes // math.max(lined.type.size, root.type.size), 16) or 0
  return stages.has_loops(root) and 1 or math.max(filling, LANES_ON_GPU)
end

-- A unit is a run along one row, and a work-item takes `unroll` of them.
local function runs(is_fast)
  return {
    job = JOB,
    cpu = {
      template = "index/runs_cpu.cl",
      traits = function(family)
        return util.merged(cpu_traits(family.root, is_fast), { lanes = 1, is_fast = is_fast })
      end,
    },
    gpu = {
      template = "index/runs_gpu.cl",
      traits = function(family, profile)
        return { lanes = is_fast and gpu_lanes(family.root, profile) or 1, run = 1, unroll = 1, is_fast = is_fast }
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

-- The norm engine. gen/lua/engines.lua describes these fields.

local layer = require("layer.op")
local shapes = require("lib.shapes")

local JOB = "engines/norm/norm_job.h"

local function norm(input_count)
  return layer.op({ rules = "norm", input_count = input_count, strategies = { "norm.general", "norm.rows" },
    params = { { name = "epsilon", default = 1e-5 } }, shape = shapes.of_first })
end

return {
  ops = { layer_norm = norm(3), rms_norm = norm(2) },
  strategies = {
    ["norm.general"] = { job = JOB, template = "norm/passes.cl", scalar = true, costs = { "task_elements" } },
    ["norm.rows"] = {
      job = JOB,
      costs = { "task_elements" },
      cpu = { template = "norm/passes.cl", traits = function() return { lanes = 16 } end },
      gpu = { template = "norm/rows_gpu.cl", tunes = { "group", "unroll" },
        traits = function(family) return { lanes = 16 // family.types.input.size } end },
      trials = function(elements)
        return { { shape = { elements // 768, 768 }, second = { 768 } } }
      end,
    },
  },
}

-- The norm engine. gen/lua/engines.lua describes these fields.

local layer = require("layer.op")
local shapes = require("lib.shapes")
local util = require("lib.util")

local JOB, COLUMNS_JOB = "engines/norm/norm_job.h", "engines/norm/columns_job.h"
local EPSILON = { { name = "epsilon", default = 1e-5 } }

-- Its input is strided if a convolution has left it so, and its result then stays so.
local function result_layout(node)
  local input = node.inputs[1]
  return not input.is_incidental and input.layout or nil
end

-- A build cannot tell the strides of a pipeline's inputs, or of the views of one that have no layout.
local function is_useful(kernel, node)
  local input = node.inputs[1]
  local is_strided = input.layout and input.layout[#input.layout] ~= #input.shape
  local source = input
  while source.kind == "view" and source.name ~= "concat" do
    source = source.inputs[1]
  end
  return kernel.strategy ~= "norm.columns" or is_strided or source.kind == "input"
end

local function norm(input_count)
  return layer.op({ rules = "norm", input_count = input_count, params = EPSILON, shape = shapes.of_first,
    strategies = { "norm.general", "norm.rows", "norm.columns" }, layout = result_layout, is_useful = is_useful })
end

local function channels_last(shape)
  if shape.leading or #shape < 2 then
    return nil
  end
  return util.joined(util.filter(util.range(#shape), function(place) return place ~= 2 end), { 2 })
end

local group_norm = layer.op({ rules = "group_norm", input_count = 3, params = EPSILON, shape = shapes.of_first,
  strategies = { "group_norm.general", "norm.columns" }, layout = function(node) return channels_last(node.shape) end,
  input_layout = function(index, shape) return index == 1 and channels_last(shape) end })

local function vector_traits(family, profile)
  return { lanes = profile.on_cpu and 16 or 16 // family.types.input.size }
end

return {
  ops = { layer_norm = norm(3), rms_norm = norm(2), group_norm = group_norm },
  strategies = {
    ["norm.general"] = { job = JOB, template = "norm/passes.cl", scalar = true, costs = { "task_elements" } },
    ["norm.rows"] = {
      job = JOB,
      costs = { "task_elements" },
      traits = vector_traits,
      cpu = { template = "norm/passes.cl" },
      gpu = { template = "norm/rows_gpu.cl", tunes = { "group", "unroll" } },
      trials = function(elements)
        return { { shape = { elements // 768, 768 }, second = { 768 } } }
      end,
    },
    ["group_norm.general"] = { job = COLUMNS_JOB, template = "norm/sets.cl", scalar = true },
    ["norm.columns"] = { job = COLUMNS_JOB, template = "norm/columns.cl", costs = { "task_elements" },
      traits = vector_traits },
  },
}

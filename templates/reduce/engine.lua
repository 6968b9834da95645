-- The reduce engine. gen/lua/engines.lua describes these fields.

local accumulation = require("reduce.accumulation")
local in_pipelines = require("reduce.pipelines")
local rows = require("reduce.ops")
local passes = require("reduce.family")
local util = require("lib.util")

-- One type brings every output that its rule allows.
local function signatures(op, inputs, output)
  local type = inputs[1]
  local reduction = #inputs == 1 and util.set(op.accepts)[type] and accumulation.of(op.name, type)
  if not reduction or output and not util.set(reduction.outputs)[output] then
    return nil
  end
  reduction = accumulation.widened(reduction, type)
  local key, shared = accumulation.shared_finish(op.name, reduction)
  local first = passes.first({ name = op.name .. "_" .. type.name, reduction = reduction, element = type,
    finish = passes.finish(("%s_of_%s"):format(op.name, key), shared) })
  return util.map(reduction.outputs, function(each, index)
    return { inputs = { type }, output = each, default = index == 1, family = first, text = type.name }
  end)
end

local ops = {}
for name, row in pairs(rows.ops) do
  local rule = rows.combines[row.combine].rule
  ops[name] = util.merged(in_pipelines, { rules = "reduce", accepts = accumulation.accepts, input_count = 1,
    signatures = signatures, gives_index = rule == "index", needs_elements = rule == "index" or rule == "extreme" })
end

return {
  ops = ops,
  own = require("reduce.own"),
  noun = "reduction",
  specialise = passes.specialise,
  strategies = require("reduce.strategies"),
}

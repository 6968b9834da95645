-- Asks for the kernels of a fused pipeline: those of its ops, and the copies that its views and outputs may need.

local engines = require("engines")
local types = require("types")
local util = require("lib.util")
local views = require("pipeline.views")

-- Looks through the views that have the `trait`.
local function source_of(node, trait)
  while node.kind == "view" and (node.name == "expect" or views[node.name][trait]) do
    node = node.inputs[1]
  end
  return node
end

local function is_written_afresh(node)
  return node.kind == "op" or node.kind == "sibling" or node.name == "concat"
end

-- The types that a plan may have to copy, each with whether that is to be expected. runtime/pipeline/plan.c lets an op
-- write straight into the first place that wants its result.
local function copied_types(pipeline, graph)
  local copied, claims = {}, {}
  local function claim(node, is_part)
    local source = source_of(node, "can_be_undone")
    copied[node.type] = copied[node.type] or not is_written_afresh(source) or claims[source] ~= nil
    claims[source] = is_part and "part" or "whole"
  end
  for _, output in ipairs(pipeline.outputs) do
    if output.node.kind ~= "op" and output.node.kind ~= "sibling" or claims[output.node] then
      claim(output.node)
    end
    claims[output.node] = "whole"
  end
  for _, node in ipairs(graph.list) do
    for _, input in ipairs(node.name == "concat" and node.inputs or {}) do
      claim(input, true)
    end
  end
  for _, node in ipairs(graph.list) do
    if node.name == "reshape" then
      local source = source_of(node, "keeps_order")
      local is_dense = source.kind == "constant" or is_written_afresh(source) and claims[source] ~= "part"
        and not source.storage
      copied[node.type] = copied[node.type] or not is_dense
    end
  end
  return copied
end

local function chosen_strategies(entry)
  return entry.fields.strategies ~= nil and entry:strategies(util.sorted_keys(engines.strategies)) or nil
end

return function(pipeline, graph, request)
  local entry = pipeline.entry
  local chosen = chosen_strategies(entry)
  for _, node in ipairs(graph.list) do
    if node.kind == "op" then
      request:add_for_pipeline(entry, node.op, node.signature, chosen, node.op.is_useful and function(kernel)
        return node.op.is_useful(kernel, node)
      end)
    end
  end
  local copied = copied_types(pipeline, graph)
  for _, type in ipairs(types.all) do
    if copied[type] ~= nil then
      request:add_for_pipeline(entry, engines.ops.copy, engines.signature(engines.ops.copy, { type }),
        (not copied[type] or pipeline.is_built_in) and {} or chosen)
    end
  end
end

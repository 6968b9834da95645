-- Asks for the kernels of a fused pipeline: those of its ops, and the copies that its views and outputs may need.

local engines = require("engines")
local types = require("types")
local util = require("lib.util")
local views = require("graph.views")

-- The nodes behind the views that have the `trait`. There are several behind a pick.
local function sources_of(node, trait)
  local sources, pending, is_seen = {}, { node }, {}
  for _, each in ipairs(pending) do
    if each.kind ~= "view" or not (each.name == "expect" or views[each.name][trait]) then
      table.insert(sources, each)
    else
      for _, input in ipairs(each.inputs) do
        pending[#pending + 1], is_seen[input] = not is_seen[input] and input or nil, true
      end
    end
  end
  return sources
end

local function is_computed(node)
  return node.kind == "op" or node.kind == "extra"
end

local function is_written_afresh(node)
  return is_computed(node) or node.name == "concat"
end

-- The types that a plan may have to copy, each with whether that is to be expected. runtime/pipeline/plan.c lets an op
-- write straight into the first place that wants its result.
local function copied_types(pipeline, graph)
  local copied, claims = {}, {}
  local function may_copy(node, is_expected)
    copied[node.type] = copied[node.type] or is_expected
  end
  local function claim(node, what)
    for _, source in ipairs(sources_of(node, "can_be_undone")) do
      may_copy(node, not is_written_afresh(source) or claims[source] ~= nil)
      claims[source] = what
    end
  end
  -- A runner copies the state that it is given.
  for index, input in ipairs(pipeline.inputs) do
    if (pipeline.entry.fields.state or {})[input.label] then
      may_copy(pipeline.input_nodes[index], true)
    end
  end
  for _, output in ipairs(pipeline.outputs) do
    if not is_computed(output.node) or claims[output.node] then
      claim(output.node, "whole")
    end
    claims[output.node] = "whole"
  end
  -- A segment may end at any value, and a later one may have to move it.
  for _, root in ipairs(#pipeline.roots > #pipeline.outputs and pipeline.roots or {}) do
    for _, node in ipairs(root.node.kind == "loop" and root.node.inputs or { root.node }) do
      may_copy(node, false)
    end
  end
  for _, node in ipairs(graph.list) do
    if node.name == "concat" then
      for _, input in ipairs(node.inputs) do
        claim(input, "part")
      end
    end
  end
  for _, node in ipairs(graph.list) do
    for _, source in ipairs(node.name == "reshape" and sources_of(node, "keeps_order") or {}) do
      local is_row_major = is_written_afresh(source) and claims[source] ~= "part" and not source.layout
      may_copy(node, not is_row_major and source.kind ~= "constant")
    end
  end
  return copied
end

return function(pipeline, graph, request)
  local entry, chosen = pipeline.entry, nil
  if entry.fields.strategies ~= nil then
    chosen = entry:strategies(util.sorted_keys(engines.strategies))
  end
  for _, node in ipairs(graph.list) do
    if node.kind == "op" then
      request:add_for_pipeline(entry, node.op, node.signature, chosen, function(kernel)
        return not node.op.is_useful or node.op.is_useful(kernel, node)
      end)
    end
  end
  local copied = copied_types(pipeline, graph)
  for _, type in ipairs(types.all) do
    local signature = copied[type] ~= nil and engines.signature(engines.ops.copy, { type })
    if copied[type] and not pipeline.is_built_in then
      request:add_for_pipeline(entry, engines.ops.copy, signature, chosen)
    elseif signature then
      request:add_for_pipeline(entry, engines.ops.copy, signature, {})
    end
  end
end

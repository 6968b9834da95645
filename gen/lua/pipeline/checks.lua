-- In a pipeline that branches or reads sizes, an op's checks count only in the runs that compute it. This finds the
-- `nodes` that stand for each check's results once they are fused.

local sizes = require("lib.sizes")
local sort = require("graph.sort")
local util = require("lib.util")

local checks = {}

local function branches(node)
  return node.name == "pick" and sizes.is_symbolic(node.options.index)
end

-- The graph as it is traced, or nil if every check always counts.
function checks.before_fusion(pipeline)
  local graph = #pipeline.trace.checks > 0 and sort(pipeline.roots)
  if graph and (#pipeline.roots > #pipeline.outputs or util.any(graph.list, branches)) then
    return graph
  end
  return nil
end

local function holders(results, unfused, fused)
  local found, pending, is_seen = {}, util.merged(results), {}
  for _, node in ipairs(pending) do
    if fused.users[node] then
      table.insert(found, node)
    elseif not is_seen[node] then
      is_seen[node] = true
      local users = unfused.users[node] or {}
      table.move(users, 1, #users, #pending + 1, pending)
    end
  end
  return found
end

function checks.after_fusion(pipeline, unfused, fused)
  for _, check in ipairs(unfused and pipeline.trace.checks or {}) do
    if check.results and #check.results > 0 then
      check.nodes = holders(check.results, unfused, fused)
    end
  end
end

return checks

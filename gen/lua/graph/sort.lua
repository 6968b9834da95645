-- The nodes that a pipeline's outputs depend on, and who uses each.

local util = require("lib.util")

local function reachable(outputs)
  local found, is_found = {}, {}
  local function reach(node)
    if not is_found[node] and not node.is_scalar then
      is_found[node] = true
      table.insert(found, node)
    end
  end
  for _, output in ipairs(outputs) do
    reach(output.node)
  end
  for _, node in ipairs(found) do
    for _, other in ipairs(util.joined(node.inputs, node.extras or {})) do
      reach(other)
    end
    reach(node.after or node)
  end
  table.sort(found, function(a, b) return a.serial < b.serial end)
  return found
end

-- Gives the `list` of nodes, each after its inputs, each op just before its extra outputs, and otherwise as they were
-- traced; each node's `users`, with one entry for each use; and the set `is_output`. Scalars are left out, since each
-- kernel computes its own.
return function(outputs)
  local graph = { list = {}, users = {}, is_output = {} }
  local function list(node)
    if graph.users[node] then
      return
    end
    graph.users[node] = {}
    if node.after then
      list(node.after)
    end
    for _, input in ipairs(node.inputs) do
      if not input.is_scalar then
        list(input)
        table.insert(graph.users[input], node)
      end
    end
    table.insert(graph.list, node)
    for _, extra in ipairs(node.extras or {}) do
      list(extra)
    end
  end
  for _, node in ipairs(reachable(outputs)) do
    list(node)
  end
  for _, output in ipairs(outputs) do
    graph.is_output[output.node] = true
  end
  return graph
end

-- The nodes that a pipeline's outputs depend on, and who uses each.

local util = require("lib.util")

-- Gives the `list` of nodes, each after its inputs, each op just before its siblings, and otherwise as they were
-- traced; each node's `users`, with one entry for each use; and the set `is_output`. Scalars are left out, since each
-- kernel computes its own.
return function(outputs)
  local graph, found = { list = {}, users = {}, is_output = {} }, {}
  local function reach(node)
    if not graph.users[node] and not node.is_scalar then
      graph.users[node], found[#found + 1] = {}, node
    end
  end
  for _, output in ipairs(outputs) do
    graph.is_output[output.node] = true
    reach(output.node)
  end
  for _, node in ipairs(found) do
    util.map(util.joined(node.inputs, node.siblings or {}), reach)
  end
  table.sort(found, function(a, b) return a.serial < b.serial end)

  local is_listed = {}
  local function list(node)
    if not is_listed[node] and not node.is_scalar then
      is_listed[node] = true
      for _, input in ipairs(node.inputs) do
        list(input)
        table.insert(graph.users[input] or {}, node)
      end
      graph.list[#graph.list + 1] = node
      util.map(node.siblings or {}, list)
    end
  end
  util.map(found, list)
  return graph
end

-- Gathers elementwise nodes into groups, each of which one kernel can compute. Only a group's last node, its `root`,
-- is seen from outside. A group also has its `members` in order, and sets of its tensor `inputs` and of the scalars
-- that it takes as `params`.

local host = require("host")
local shapes = require("lib.shapes")
local util = require("lib.util")

local groups = {}

-- With an input more, a kernel's arguments could pass the 1,024 bytes that every device takes.
local MAX_INPUTS, MAX_MEMBERS = host.max_operands - 1, 32
local MAX_LABEL = 200

groups.MAX_INPUTS = MAX_INPUTS

local function count(set)
  local total = 0
  for _ in pairs(set) do
    total = total + 1
  end
  return total
end

-- What tells one parameter of a kernel from another.
function groups.param_key(scalar)
  return scalar.param or scalar.size and scalar.type.name .. " " .. scalar.size.key
end

local function add_params(node, params, seen)
  for _, scalar in ipairs(util.joined(node.inputs, node.params or {})) do
    if scalar.is_scalar and not seen[scalar] then
      seen[scalar] = true
      params[groups.param_key(scalar) or false] = groups.param_key(scalar)
      add_params(scalar, params, seen)
    end
  end
  return params
end

function groups.joined_labels(members)
  local text = table.concat(util.map(members, function(member) return member.label end), "+")
  return #text <= MAX_LABEL and text or ("%s+%d more"):format(members[1].label, #members - 1)
end

-- A group of one node.
function groups.alone(node)
  local inputs = {}
  for _, input in ipairs(node.inputs) do
    inputs[input] = not input.is_scalar or nil
  end
  return { root = node, members = { node }, inputs = inputs, params = add_params(node, {}, {}) }
end

function groups.input_count(group)
  return count(group.inputs)
end

-- Computes the group `before` inside `group`, unless that would pass a limit. Says whether it did.
function groups.absorb(group, before, most_inputs)
  local inputs, params = util.merged(group.inputs, before.inputs), util.merged(group.params, before.params)
  inputs[before.root] = nil
  if count(inputs) > math.min(most_inputs or MAX_INPUTS, MAX_INPUTS) or count(params) > host.max_operands
    or #group.members + #before.members > MAX_MEMBERS then
    return false
  end
  group.inputs, group.params, group.members = inputs, params, util.joined(before.members, group.members)
  return true
end

-- The one group that uses a node, if nothing else does. A quantised value has a step that only a plan knows.
function groups.sole_user(graph, group_of, node)
  local users = graph.users[node]
  local user = not graph.is_output[node] and not node.type.code and group_of[users[1]]
  for _, other in ipairs(users) do
    user = group_of[other] == user and user
  end
  return user
end

-- Whether a user's shape repeats the node's elements, as far as can be told.
local function is_repeated(node, user)
  local shape, wider = node.shape, user.shape
  local repeated = #wider > #shape and not shape.leading or wider.leading and not shape.leading
  for back = 0, math.min(#shape, #wider) - 1 do
    repeated = repeated or shape[#shape - back] == 1 and wider[#wider - back] ~= 1
  end
  return repeated and not shapes.same(shape, wider)
end

-- Returns each op's group. An op that is not elementwise has one to itself.
function groups.find(graph, fuses)
  local group_of = {}
  for index = #graph.list, 1, -1 do
    local node = graph.list[index]
    if node.kind == "op" then
      local own, user = groups.alone(node), fuses and node.op.is_elementwise and groups.sole_user(graph, group_of, node)
      -- Fused, it would be computed again for each element that repeats it.
      local joins = user and user.root.op.is_elementwise and not (node.op.is_costly and is_repeated(node, user.root))
      group_of[node] = joins and groups.absorb(user, own) and user or own
    end
  end
  return group_of
end

return groups

-- Gathers a pipeline's nodes into groups, each of which one kernel can compute. Only a group's last node, its `root`,
-- is seen from outside. A group also has its `members`, and sets of its tensor `inputs` and of the scalars that it
-- takes as `params`. Its `anchor` is the one op in it that is not elementwise, if it has one. Its steps may know
-- the anchor's `results` by other nodes.

local host = require("host")
local shapes = require("lib.shapes")
local util = require("lib.util")

-- With an input more, a kernel's arguments could pass the 1,024 bytes that every device takes.
local MAX_INPUTS, MAX_MEMBERS = host.max_operands - 1, 32
local MAX_LABEL = 200

local groups = { MAX_INPUTS = MAX_INPUTS }

-- What tells one parameter of a kernel from another. Nil for a scalar that is not one.
function groups.param_key(scalar)
  if scalar.size then
    return scalar.type.name .. " " .. scalar.size.key
  elseif scalar.is_argument then
    return ("%s %x"):format(scalar.type.name, scalar.bits)
  end
  return scalar.param
end

local function add_params(node, params, seen)
  for _, scalar in ipairs(util.joined(node.inputs, node.params or {})) do
    if scalar.is_scalar and not seen[scalar] then
      seen[scalar] = true
      local key = groups.param_key(scalar)
      if key then
        params[key] = true
      end
      add_params(scalar, params, seen)
    end
  end
  return params
end

-- A cast between two other steps only changes how a value is held, so its name is left out.
function groups.joined_labels(members)
  local labels = {}
  for index, member in ipairs(members) do
    local is_inner_cast = member.label == "cast" and index > 1 and index < #members
    if not is_inner_cast then
      table.insert(labels, member.label)
    end
  end
  local text = table.concat(labels, "+")
  if #text > MAX_LABEL then
    return ("%s+%d more"):format(members[1].label, #members - 1)
  end
  return text
end

-- A group of one node.
function groups.alone(node)
  local inputs = util.set(util.filter(node.inputs, function(input) return not input.is_scalar end))
  local group = { root = node, members = { node }, inputs = inputs, params = add_params(node, {}, {}) }
  if not node.op.is_elementwise then
    group.anchor = node
  end
  return group
end

-- Whether there is a group, and it has only elementwise ops.
function groups.is_map(group)
  return group ~= nil and not group.anchor
end

-- The group's members, in the order of tracing.
function groups.in_order(group)
  table.sort(group.members, function(a, b) return a.serial < b.serial end)
  return group.members
end

-- The same, after those of the `prologue` that prologues.lua may have given it.
function groups.all_members(group)
  return util.joined(group.prologue and groups.in_order(group.prologue.group) or {}, groups.in_order(group))
end

function groups.steps_of(group)
  return util.filter(group.members, function(member) return member ~= group.anchor end)
end

-- The group's inputs, in the order of their first use.
function groups.input_list(group)
  local list, seen = {}, {}
  for _, member in ipairs(groups.in_order(group)) do
    for _, input in ipairs(member.inputs) do
      if group.inputs[input] and not seen[input] then
        seen[input] = true
        table.insert(list, input)
      end
    end
  end
  return list
end

function groups.has_quantised(group)
  local operands = util.joined({ group.root }, groups.input_list(group))
  return util.any(operands, function(node) return node.type.quantised_as end)
end

-- The groups of one graph.
local Grouping = {}
Grouping.__index = Grouping

-- Computes the group `before` inside `group`, unless that would pass a limit. Says whether it did.
function Grouping:absorb(group, before, most_inputs)
  local inputs, params = util.merged(group.inputs, before.inputs), util.merged(group.params, before.params)
  inputs[before.root] = nil
  if util.count(inputs) > (most_inputs or MAX_INPUTS) or util.count(params) > host.max_operands
    or #group.members + #before.members > MAX_MEMBERS then
    return false
  end
  group.inputs, group.params, group.members = inputs, params, util.joined(before.members, group.members)
  group.anchor = group.anchor or before.anchor
  for _, member in ipairs(before.members) do
    self.group_of[member] = group
  end
  return true
end

-- Whether a node's result must be written to memory, whoever reads it. A quantised one has a scale that only a plan
-- knows.
function Grouping:is_stored(node)
  return not self.fuses or self.graph.is_output[node] or node.writes_inputs or node.type.quantised_as ~= nil
end

function Grouping:has_one_use(node)
  return not self:is_stored(node) and #(self.graph.users[node] or {}) == 1
end

-- The one group that uses a node, if nothing else does.
function Grouping:sole_user(node)
  local users = self.graph.users[node]
  local user = self.group_of[users[1]]
  if self:is_stored(node) or util.any(users, function(other) return self.group_of[other] ~= user end) then
    return nil
  end
  return user
end

-- The elementwise group that alone uses a node, if there is one.
function Grouping:map_after(node)
  local user = self:sole_user(node)
  if groups.is_map(user) then
    return user
  end
  return nil
end

-- The elementwise group that gives an input, if only `user` needs it.
function Grouping:map_before(input, user)
  local before = self.group_of[input]
  if groups.is_map(before) and self:sole_user(input) == user then
    return before
  end
  return nil
end

-- Whether the group may become the epilogue of an op that it reads.
function Grouping:follows_an_op(group)
  return util.any(groups.input_list(group), function(input)
    local op = input.kind == "op" and input.op
    local takes_steps = op and (op.is_indexed or op.fusion and not op.is_elementwise)
    return takes_steps and self:sole_user(input) == group
  end)
end

-- Whether a user's shape repeats the node's elements, as far as can be told.
local function is_repeated(node, user)
  local shape, wider = node.shape, user.shape
  if not shape.leading and (#wider > #shape or wider.leading) then
    return true
  end
  for back = 0, math.min(#shape, #wider) - 1 do
    if shape[#shape - back] == 1 and wider[#wider - back] ~= 1 then
      return not shapes.same(shape, wider)
    end
  end
  return false
end

-- The set of bytes that a layer's launch could give: those that a chain of steps with no other reader makes of it.
local function requantised(graph)
  local follows_layer, found = {}, {}
  for _, node in ipairs(graph.list) do
    local op = node.op or {}
    found[node] = op.is_elementwise and util.any(node.inputs, function(input)
      return follows_layer[input] and #graph.users[input] == 1
    end)
    follows_layer[node] = found[node] or op.fusion and op.fusion.keeps_inputs
    found[node] = found[node] and node.type.size == 1
  end
  return found
end

-- Elementwise nodes join the group that uses them. Any other op has one to itself.
function groups.find(graph, fuses)
  local grouping = setmetatable({ graph = graph, fuses = fuses, group_of = {} }, Grouping)
  local is_requantised = requantised(graph)
  for index = #graph.list, 1, -1 do
    local node = graph.list[index]
    if node.kind == "op" then
      local user = node.op.is_elementwise and grouping:map_after(node)
      grouping.group_of[node] = groups.alone(node)
      -- Fused, a costly op would be computed again for each element that repeats it. And a group joins only one layer,
      -- so another had better store its bytes than its sums.
      local stays_apart = user and (node.op.is_costly and is_repeated(node, user.root)
        or is_requantised[node] and user.has_requantised)
      if user and not stays_apart and grouping:absorb(user, grouping.group_of[node]) then
        user.has_requantised = user.has_requantised or is_requantised[node]
      end
    end
  end
  return grouping
end

return groups

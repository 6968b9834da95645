-- A permute or a reverse can fuse only with steps that read one tensor. Beside a group of several inputs it becomes a
-- view instead, where a map reads that view well.

local groups = require("fusion.groups")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local sort = require("graph.sort")
local util = require("lib.util")

local function replace(pipeline, graph, old, new)
  for _, user in ipairs(graph.users[old]) do
    user.inputs[util.find(user.inputs, old)] = new
  end
  for _, output in ipairs(pipeline.roots) do
    if output.node == old then
      output.node = new
    end
  end
end

local function view_of(move, name, input, options, shape)
  return nodes.new({ kind = "view", name = name, inputs = { input }, options = options, shape = shape,
    type = input.type, label = move.label, origin = move.origin })
end

-- The group then works on moved views of its inputs, and so gives the move's result.
local function move_inputs(group, move, name)
  local whole, moved = group.root.shape, {}
  for _, input in ipairs(groups.input_list(group)) do
    local full = input
    if not shapes.same(input.shape, whole) then
      full = view_of(move, "broadcast", input, { shape = whole }, whole)
    end
    moved[input] = view_of(move, name, full, move.options, move.shape)
    moved[input].repeats = full ~= input
  end
  for _, member in ipairs(group.members) do
    member.inputs = util.map(member.inputs, function(input) return moved[input] or input end)
    member.shape = move.shape
  end
end

-- A move also makes its input row-major, which no view does.
local function view_name(move)
  if move.kind == "op" and move.op.as_view and not move.is_for_layout and not move.inputs[1].layout then
    return move.op.as_view(move.inputs[1].shape, move.options)
  end
  return nil
end

local function has_several_inputs(group)
  return group ~= nil and util.count(group.inputs) > 1
end

-- Says whether it changed a move. One pass changes no group twice.
local function one_pass(pipeline)
  local graph = sort(pipeline.roots)
  local grouping, is_changed = groups.find(graph, true), {}
  for _, move in ipairs(util.filter(graph.list, view_name)) do
    local name, input = view_name(move), move.inputs[1]
    local before, after = grouping:map_before(input, grouping.group_of[move]), grouping:map_after(move)
    local gains = has_several_inputs(before) or has_several_inputs(after)
    if gains and not is_changed[before] and not is_changed[after] then
      if before then
        move_inputs(before, move, name)
        replace(pipeline, graph, move, input)
      else
        replace(pipeline, graph, move, view_of(move, name, input, move.options, move.shape))
      end
      is_changed[before or move], is_changed[after or move] = true, true
    end
  end
  return next(is_changed) ~= nil
end

return function(pipeline)
  local goes_on = pipeline.fuses
  while goes_on do
    goes_on = one_pass(pipeline)
  end
end

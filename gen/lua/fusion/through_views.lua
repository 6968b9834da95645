-- Lets elementwise steps fuse through reshapes and transposes. A group moves up across them, to the op before, or else
-- down to the group after. Its other operands become views.
--
-- The copy that a reshape needs is a step too, so a neighbour can write its result in that order.

local crossings = require("fusion.crossings")
local engines = require("engines")
local groups = require("fusion.groups")
local layout = require("graph.layout")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local sort = require("graph.sort")
local util = require("lib.util")

local through_views = {}

local function add_copies(graph)
  for _, node in ipairs(graph.list) do
    local input = node.kind == "view" and node.copied_as and node.inputs[1]
    if input then
      local is_plain = not input.type.quantised_as and input.type.class ~= "complex"
      local op = is_plain and engines.ops.cast or engines.ops.copy
      node.inputs[1] = nodes.new({ kind = "op", op = op, signature = engines.signature(op, { input.type }, input.type),
        inputs = { input }, options = {}, params = {}, type = input.type, shape = input.shape, layout = node.copied_as,
        label = node.label, origin = node.origin, is_for_layout = true })
      node.copied_as = nil
    end
  end
end

-- A copy that found no neighbour. A plan makes a row-major one by itself, and only at the sizes that need it.
function through_views.settle_copy(node)
  if layout.agree(node.shape, node.layout, nil) then
    node.kind, node.name, node.options, node.op, node.signature = "view", "reshape", { shape = node.shape }, nil, nil
  else
    node.op, node.signature = engines.ops.copy, engines.signature(engines.ops.copy, { node.type })
  end
end

-- The views that lead to a node and that nothing else reads, the last one first, and what they start from.
local function views_before(grouping, node)
  local list = {}
  while crossings.of(node) and grouping:has_one_use(node.inputs[1]) do
    table.insert(list, node)
    node = node.inputs[1]
  end
  return list, node
end

-- Each of the group's inputs, as it is across the crossings. Nil if one cannot go there.
local function moved_inputs(group, list, moved)
  for _, input in ipairs(groups.input_list(group)) do
    moved[input] = moved[input] or crossings.take(list, input)
    if not moved[input] then
      return nil
    end
  end
  return moved
end

local function give_inputs(group, moved)
  local is_done = {}
  local function redo(member)
    if not is_done[member] and util.find(group.members, member) then
      is_done[member] = true
      util.map(member.inputs, redo)
      member.inputs = util.map(member.inputs, function(input) return moved[input] or input end)
      member.shape = shapes.broadcast(util.column(member.inputs, "shape"))
    end
  end
  redo(group.root)
end

-- An op's kernel reads and writes vectors only along its own innermost axis. An indexed op's has one order.
local function suits(source, result, moved)
  local innermost = layout.innermost(source)
  if source.op.is_indexed and not layout.agree(source.shape, result.layout, nil) then
    return false
  end
  for _, operand in pairs(util.merged(moved, { result })) do
    if innermost and operand.shape[innermost] ~= 1 and layout.innermost(operand) ~= innermost then
      return false
    end
  end
  return true
end

local function can_take(source, group)
  if source.kind ~= "op" or source.op.is_elementwise then
    return source.kind == "op"
  elseif source.work then
    return source.work.kind ~= "task"
  end
  return source.op.fusion ~= nil and (source.op.fusion.keeps_inputs or util.count(group.inputs) == 1)
end

-- The root keeps its order in memory, and becomes the last of the views.
local function move_up(grouping, group, input)
  local root, list, source = group.root, views_before(grouping, input)
  if #list == 0 or not shapes.same(input.shape, root.shape) or not can_take(source, group) then
    return nil
  elseif source.work and grouping.graph.is_output[root] and root.layout then
    return nil -- An output is row-major, and an indexed op's fast kernel writes in only one order.
  end
  local back = util.map(list, function(view) return crossings.of(view, true) end)
  local result = #back == #list and crossings.take(back, root)
  local moved = result and moved_inputs(group, back, { [input] = source })
  if not moved or not suits(source, result, moved) then
    return nil
  end
  give_inputs(group, moved)
  local raised = util.merged(root)
  raised.layout, list[#list].inputs[1] = result.layout, raised
  for at = #list, 1, -1 do
    list[at].type = raised.type
    list[at].layout = layout.of(list[at])
  end
  for key in pairs(raised) do
    root[key] = nil
  end
  for key, value in pairs(input) do
    root[key] = value
  end
  return source
end

local function move_down(grouping, group, input)
  local list, source = views_before(grouping, input)
  local before = #list > 0 and grouping.group_of[source]
  if not groups.is_map(before or nil) or groups.has_quantised(before) or grouping:follows_an_op(before) then
    return nil
  end
  local forward = util.map(list, function(_, at) return crossings.of(list[#list + 1 - at]) end)
  local moved = moved_inputs(before, forward, {})
  if not moved then
    return nil
  end
  give_inputs(before, moved)
  source.layout = input.layout
  for _, member in ipairs(group.members) do
    member.inputs = util.map(member.inputs, function(each) return each == input and source or each end)
  end
  return source
end

-- Gives the node across the views that the group is now beside, or nil.
local function move(grouping, group, is_changed)
  for _, input in ipairs(groups.input_list(group)) do
    local _, source = views_before(grouping, input)
    if grouping:sole_user(input) == group and not is_changed[grouping.group_of[source] or source] then
      local met = not grouping:follows_an_op(group) and move_up(grouping, group, input)
        or move_down(grouping, group, input)
      if met then
        return met
      end
    end
  end
  return nil
end

-- Says whether it moved a group. One pass changes no group twice.
local function one_pass(pipeline)
  local grouping, is_changed = groups.find(sort(pipeline.roots), true), {}
  for _, node in ipairs(grouping.graph.list) do
    local group = grouping.group_of[node]
    local may_move = groups.is_map(group) and group.root == node and not groups.has_quantised(group)
    local met = may_move and move(grouping, group, is_changed)
    if met then
      is_changed[group], is_changed[grouping.group_of[met]] = true, true
    end
  end
  return next(is_changed) ~= nil
end

function through_views.move_steps(pipeline)
  add_copies(sort(pipeline.roots))
  local goes_on = pipeline.fuses
  while goes_on do
    goes_on = one_pass(pipeline)
  end
end

return through_views

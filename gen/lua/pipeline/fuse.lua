-- Decides which of a pipeline's nodes share a kernel.
--
-- 1. Indexed ops take the nodes around them, as indexed/stages.lua says.
-- 2. The other elementwise nodes form groups.
-- 3. A move beside a group of several inputs becomes a view, where a map reads that view well.
-- 4. Each other op takes the group before it and the one after it, if its engine can apply them.

local build_fused = require("pipeline.fused_op")
local fuse_indexed = require("indexed.stages")
local groups = require("pipeline.groups")
local new_graph = require("pipeline.graph")
local nodes = require("pipeline.nodes")
local shapes = require("lib.shapes")
local util = require("lib.util")

local function is_map(group)
  return group and group.root.op.is_elementwise
end

local function replace(pipeline, graph, old, new)
  for _, user in ipairs(graph.users[old]) do
    user.inputs[util.find(user.inputs, old)] = new
  end
  for _, output in ipairs(pipeline.outputs) do
    output.node = output.node == old and new or output.node
  end
end

local function view_of(move, name, input, options, shape)
  return nodes.new({ kind = "view", name = name, inputs = { input }, options = options, shape = shape,
    type = input.type, label = move.label, origin = move.origin })
end

-- The group then works on moved views of its inputs, and so gives the move's result.
local function move_inputs(group, move, name)
  local whole, moved = group.root.shape, {}
  for _, member in ipairs(group.members) do
    member.inputs = util.map(member.inputs, function(input)
      if group.inputs[input] and not moved[input] then
        local full = shapes.same(input.shape, whole) and input
          or view_of(move, "broadcast", input, { shape = whole }, whole)
        moved[input] = view_of(move, name, full, move.options, move.shape)
        moved[input].repeats = full ~= input
      end
      return moved[input] or input
    end)
    member.shape = move.shape
  end
end

-- Says whether it changed a move. One pass changes no group twice.
local function turn_moves_to_views(pipeline)
  local graph = new_graph(pipeline.outputs)
  local group_of, changed = groups.find(graph, true), {}
  for _, move in ipairs(graph.list) do
    local name = move.kind == "op" and not move.is_for_storage and move.op.as_view
      and move.op.as_view(move.inputs[1].shape, move.options)
    local input = move.inputs[1]
    local before = name and is_map(group_of[input]) and groups.sole_user(graph, group_of, input) and group_of[input]
    local after = name and groups.sole_user(graph, group_of, move)
    after = is_map(after) and after
    if (before and groups.input_count(before) > 1 or after and groups.input_count(after) > 1)
      and not (changed[before] or changed[after]) then
      if before then
        move_inputs(before, move, name)
      end
      replace(pipeline, graph, move, before and input or view_of(move, name, input, move.options, move.shape))
      changed[before or move], changed[after or move] = true, true
    end
  end
  return next(changed) ~= nil
end

local function has_codes(group)
  local found = group.root.type.code
  for input in pairs(group.inputs) do
    found = found or input.type.code
  end
  return found
end

-- Puts an op's group inside the one that it feeds, which becomes its `epilogue`.
local function take_epilogue(group_of, node, after)
  local group, epilogue = group_of[node], util.set(after.members)
  if groups.absorb(after, group) then
    after.anchor, after.epilogue = node, epilogue
    for _, member in ipairs(group.members) do
      group_of[member] = after
    end
  end
end

-- The epilogue may read further tensors, if they do not widen the result.
local function attach_after(graph, group_of, node)
  local after = groups.sole_user(graph, group_of, node)
  local fits = is_map(after) and not after.anchor and not has_codes(after) and shapes.same(after.root.shape, node.shape)
  if fits and #node.inputs + groups.input_count(after) - 1 <= groups.MAX_INPUTS then
    take_epilogue(group_of, node, after)
  end
end

-- The op's group takes those that feed it. The one that it feeds takes it in turn.
local function attach(graph, group_of, node)
  local group, fusion = group_of[node], node.op.fusion
  for _, input in ipairs(node.inputs) do
    local before = group.inputs[input] and group_of[input]
    if is_map(before) and not before.anchor and groups.sole_user(graph, group_of, input) == group
      and (fusion.takes_codes or not has_codes(before)) and groups.absorb(group, before, fusion.most_inputs) then
      for _, member in ipairs(before.members) do
        group_of[member] = group
      end
    end
  end
  group.anchor = node
  local after = groups.sole_user(graph, group_of, node)
  if is_map(after) and not after.anchor and groups.input_count(after) == 1 and not has_codes(after)
    and (not fusion.takes_epilogue or fusion.takes_epilogue(node)) then
    take_epilogue(group_of, node, after)
  end
end

-- An op's own kernels take tensors, and parameters that need no computing.
local function is_plain(group)
  local fusion = group.root.op.fusion
  if fusion and fusion.is_specialised and fusion.is_specialised(group.root) then
    return false
  end
  local plain = #group.members == 1
  for _, input in ipairs(group.root.inputs) do
    plain = plain and not input.is_scalar
  end
  for _, param in ipairs(group.root.params) do
    plain = plain and param.kind == "scalar"
  end
  return plain
end

-- Changes the pipeline's nodes, and returns their graph. The root of each fused group becomes one op.
return function(pipeline, fused_ops)
  fuse_indexed(new_graph(pipeline.outputs), pipeline.fuses, fused_ops)
  while pipeline.fuses and turn_moves_to_views(pipeline) do end -- luacheck: ignore 542
  local graph = new_graph(pipeline.outputs)
  local group_of = groups.find(graph, pipeline.fuses)
  for _, node in ipairs(graph.list) do
    if node.kind == "op" and not node.op.is_elementwise then
      group_of[node].anchor = node
      if pipeline.fuses and node.op.fusion then
        (node.op.fusion.keeps_inputs and attach_after or attach)(graph, group_of, node)
      end
    end
  end
  for _, node in ipairs(graph.list) do
    local group = group_of[node]
    if group and group.root == node and not node.op.is_final and not is_plain(group) then
      for key, value in pairs(build_fused(group, fused_ops)) do
        node[key] = value
      end
    end
  end
  return new_graph(pipeline.outputs)
end

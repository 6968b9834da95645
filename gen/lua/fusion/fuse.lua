-- Decides which of a pipeline's nodes share a kernel. Elementwise nodes form groups, and each other op then takes the
-- groups beside it, as far as its engine can apply them. Indexed ops choose first, since they can take moves too.

local few_rows = require("fusion.few_rows")
local find_prologue = require("fusion.prologues")
local find_stages = require("fusion.stages")
local fused_op = require("fusion.fused_op")
local groups = require("fusion.groups")
local layout = require("graph.layout")
local lower = require("fusion.lower")
local moves_to_views = require("fusion.moves")
local shapes = require("lib.shapes")
local sort = require("graph.sort")
local through_views = require("fusion.through_views")
local util = require("lib.util")

-- Of a pipeline. Each takes a compiler seconds, and a long graph with no repeats could ask for thousands.
local MOST_FUSED_OPS = 512

local function take_prologues(grouping, anchor)
  local group, fusion = grouping.group_of[anchor], anchor.op.fusion
  for _, input in ipairs(anchor.inputs) do
    local before = group.inputs[input] and grouping:map_before(input, group)
    if before and (fusion.takes_quantised or not groups.has_quantised(before)) then
      grouping:absorb(group, before, fusion.most_inputs)
    end
  end
end

-- A layer's epilogue may read further tensors, if they do not widen the result. No other op's may.
local function suits_as_epilogue(after, anchor)
  local fusion, further = anchor.op.fusion, util.count(after.inputs) - 1
  local has_copy = util.any(after.members, function(member) return member.is_for_layout end)
  if groups.has_quantised(after) or has_copy and layout.innermost(after.root) ~= layout.innermost(anchor) then
    return false
  elseif fusion.keeps_inputs then
    return #anchor.inputs + further <= groups.MAX_INPUTS and shapes.covers(anchor.shape, after.root.shape)
  end
  return further == 0 and (not fusion.takes_epilogue or fusion.takes_epilogue(anchor))
end

local function take_neighbours(grouping, anchor)
  if not anchor.op.fusion.keeps_inputs then
    take_prologues(grouping, anchor)
  end
  local after = grouping:map_after(anchor)
  if after and suits_as_epilogue(after, anchor) then
    grouping:absorb(after, grouping.group_of[anchor])
  end
  local group = grouping.group_of[anchor]
  group.prologue = find_prologue(grouping, anchor)
  for _, member in ipairs(group.prologue and group.prologue.group.members or {}) do
    grouping.group_of[member] = group
  end
end

-- An op's own kernels take tensors, and parameters that need no computing.
local function needs_own_kernels(group)
  local root = group.root
  local is_specialised = root.op.fusion and root.op.fusion.is_specialised
  if #group.members > 1 or group.prologue or root.allows_f16 or (is_specialised and is_specialised(root)) then
    return true
  end
  local has_scalar_input = util.any(root.inputs, function(input) return input.is_scalar end)
  local has_tensor_param = util.any(root.params, function(param) return param.kind ~= "scalar" end)
  return has_scalar_input or has_tensor_param
end

local function add_unfused(group, known, kernels)
  for _, alone in ipairs(util.map(groups.all_members(group), groups.alone)) do
    if needs_own_kernels(alone) then
      table.insert(kernels, { root = alone.root, fields = fused_op(alone, known) })
    end
  end
end

-- Each of these gives a list of a `root` and the `fields` that turn it into one op.

local function indexed_kernels(grouping, known)
  local stage_of = find_stages(grouping)
  return util.map(grouping.graph.list, function(node)
    return stage_of[node] and { root = node, fields = lower.to_op(stage_of[node], known) }
  end)
end

local function other_kernels(grouping, known)
  local ops = util.filter(grouping.graph.list, function(node) return node.kind == "op" and not node.op.is_indexed end)
  for _, node in ipairs(ops) do
    if not node.op.is_elementwise and node.op.fusion then
      take_neighbours(grouping, node)
    end
  end
  local kernels, is_used, used_count = {}, {}, 0
  for _, node in ipairs(ops) do
    local group = grouping.group_of[node]
    if node.is_for_layout and node.op.is_elementwise and #group.members == 1 then
      through_views.settle_copy(node)
    elseif group.root == node and needs_own_kernels(group) then
      local fields = fused_op(group, known)
      if not is_used[fields.op] and used_count < MOST_FUSED_OPS then
        is_used[fields.op], used_count = true, used_count + 1
      end
      if is_used[fields.op] then
        table.insert(kernels, { root = node, fields = fields })
      else
        add_unfused(group, known, kernels)
      end
    end
  end
  return kernels
end

local function collapse(kernels)
  for _, kernel in ipairs(kernels) do
    kernel.root.name = nil -- It may have been a view.
    for key, value in pairs(kernel.fields) do
      kernel.root[key] = value
    end
  end
end

-- Changes the pipeline's nodes, and returns their graph. `known` keeps the ops that were made.
return function(pipeline, known)
  through_views.move_steps(pipeline)
  collapse(indexed_kernels(groups.find(sort(pipeline.roots), pipeline.fuses), known))
  moves_to_views(pipeline)
  local grouping = groups.find(sort(pipeline.roots), pipeline.fuses)
  local kernels = other_kernels(grouping, known)
  local second_forms = few_rows.find(grouping, known)
  collapse(kernels)
  few_rows.add(second_forms)
  return sort(pipeline.roots)
end

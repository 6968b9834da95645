-- How an indexed op takes the groups around it. Its kernel is a tree of stages, each a function of the coordinates. A
-- stage has its `node`, the `extents` of its indexed axes, stages as `operands`, and a `kind`:
--
--   memory   the node's stored result. It may be one that `broadcasts`
--   formula  a node's work, with its `formula`, its `named` sizes and scalars, and the extents that it runs `across`.
--            A built-in one may say that it `takes_sources`, or that it `is_source`: cheap to compute at each read
--   pad      its operand, after the widths `before`, in a border of some `mode` and `value`
--   step     an elementwise `group`
--   order    its operand, whose axes it takes in `order`
--   count    the coordinate at its `place`, for a view of an iota from 0
--   task     a node's work, which has a `template` of its own and fuses with nothing

local formula = require("indexed.formula")
local groups = require("fusion.groups")
local host = require("host")
local layout = require("graph.layout")
local lower = require("fusion.lower")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local util = require("lib.util")

local MAX_AXES = require("indexed.extents").MAX_AXES

local function memory(node, extents, broadcasts)
  return { kind = "memory", node = node, extents = extents, broadcasts = broadcasts, operands = {} }
end

local function is_cheap(group)
  return not util.any(group.members, function(member) return member.op.is_costly end)
end

local function has_plain_types(group)
  return util.all(util.joined(group.members, groups.input_list(group)), function(node)
    return not node.type.quantised_as and node.type.class ~= "complex"
  end)
end

-- The iota that a node spreads along one of these axes, and that axis's place.
local function counted(node, extents)
  local iota, long = layout.behind_reorderings(node), shapes.long_places(node.shape)
  local place = #long == 1 and long[1] - #node.shape + #extents
  if iota.work and iota.work.counts_from_zero and place and extents[place] == iota.shape[1] then
    return iota, place
  end
  return nil
end

-- An elementwise group as a stage, or nil. It computes the stage `inner`, if there is one, and reads its other inputs.
local function step(group, extents, inner)
  local own = shapes.last_axes(group.root.shape, #extents)
  if not has_plain_types(group) or #own < #extents or not shapes.covers(extents, own) then
    return nil
  end
  local operands = util.map(groups.input_list(group), function(input)
    if inner and input == inner.node then
      return inner
    end
    local iota, place = counted(input, extents)
    return iota and { kind = "count", node = input, extents = extents, place = place, operands = {}, iota = iota }
      or memory(input, extents, true)
  end)
  return { kind = "step", node = group.root, group = group, extents = extents, operands = operands,
    is_source = (not inner or inner.is_source) and is_cheap(group) }
end

local function padded(node, inner)
  local options, rank = node.options, #inner.extents
  local batch_rank, before, after = #node.shape - rank, options.before or {}, options.after or {}
  local bits = math.type(options.value or 0) and host.scalar_bits(options.value or 0, node.type.id)
  local pads_batch = util.any(util.range(batch_rank), function(place)
    return (before[place] or 0) ~= 0 or (after[place] or 0) ~= 0
  end)
  if node.shape.leading or not bits or pads_batch then
    return nil
  end
  return { kind = "pad", node = node, extents = shapes.last_axes(node.shape, rank), operands = { inner },
    mode = util.find(formula.BORDERS, options.mode or "constant") - 1,
    value = { kind = "scalar", type = node.type, bits = bits },
    before = util.map(inner.extents, function(_, place) return before[batch_rank + place] or 0 end) }
end

-- The batch must stay where it is.
local function reordered(node, inner)
  local order, rank = layout.axis_order(node), #inner.extents
  local batch_rank = #node.shape - rank
  if not order or node.stays_a_view or util.any(util.range(batch_rank), function(at) return order[at] ~= at end) then
    return nil
  end
  return { kind = "order", node = node, operands = { inner }, extents = shapes.last_axes(node.shape, rank),
    order = util.map(inner.extents, function(_, place) return order[batch_rank + place] - batch_rank end) }
end

local function fits(stage)
  return stage ~= nil and not lower.is_padded(stage, lower.channel_of(stage)) and lower.fits(stage)
end

local Finder = {}
Finder.__index = Finder

-- The stage that computes a node's first input inside its kernel, or nil.
function Finder:inner_stage(node, extents)
  local input, work, user = node.inputs[1], node.work, self.grouping.group_of[node]
  local known = self.stage_of[input]
  if not self.grouping:has_one_use(input) or #input.shape < #extents then
    return nil
  elseif known then
    local is_wanted = work.kind == "pad" and known.kind ~= "task" or work.takes_sources and known.is_source
    if is_wanted and shapes.same(known.extents, extents) then
      return known
    end
    return nil
  end
  local group = work.takes_sources and self.grouping:map_before(input, user)
  if group and is_cheap(group) then
    return step(group, extents)
  end
  return nil
end

function Finder:of_work(node)
  local stage = util.merged(node.work, { node = node, extents = node.extents })
  stage.operands = util.map(node.inputs, function(input, index)
    return memory(input, node.work.input_extents[index])
  end)
  local inner = self:inner_stage(node, node.work.input_extents[1])
  local wider = inner and util.merged(stage, { operands = util.merged(stage.operands, { inner }) })
  if fits(wider) then
    self.stage_of[inner.node], self.is_source[inner.node] = nil, true
    return wider
  end
  return stage
end

-- The stage that also computes what alone reads this one's result, or nil.
function Finder:after(stage)
  local node, users = stage.node, self.grouping.graph.users[stage.node]
  local group = self.grouping:map_after(node)
  if stage.kind == "task" or self.grouping:is_stored(node) then
    return nil
  elseif group and not self.is_taken[group] then
    return step(group, stage.extents, stage)
  elseif group or #users > 1 then
    return nil
  elseif nodes.built_in_name(users[1]) == "pad" then
    return padded(users[1], stage)
  end
  return reordered(users[1], stage)
end

function Finder:grow(node)
  local stage = self:of_work(node)
  local wider = self:after(stage)
  while fits(wider) do
    stage = wider
    self.is_taken[stage.group or stage] = true
    wider = self:after(stage)
  end
  self.stage_of[stage.node] = stage
end

-- A group that reads iotas computes them itself. A kernel must have an input, so it gets the first one's start.
function Finder:count_in(group)
  local shape = group.root.shape
  local extents = shapes.last_axes(shape, MAX_AXES)
  local stage = not shape.leading and #shape <= #extents and step(group, extents)
  local count = stage and util.first(stage.operands, function(operand) return operand.iota end)
  if count then
    table.insert(stage.operands, memory(count.iota.inputs[1], extents, true))
    self.stage_of[group.root] = fits(stage) and stage or nil
  end
end

-- Gives the stage at the root of each kernel, by its node.
return function(grouping)
  local finder = setmetatable({ grouping = grouping, stage_of = {}, is_taken = {}, is_source = {} }, Finder)
  for _, node in ipairs(grouping.graph.list) do
    if node.work then
      finder:grow(node)
    end
  end
  for _, node in ipairs(grouping.graph.list) do
    local group = grouping.group_of[node]
    local is_free = groups.is_map(group) and group.root == node and not finder.is_taken[group]
    if is_free and grouping.fuses and not grouping:follows_an_op(group) and not finder.is_source[node] then
      finder:count_in(group)
    end
  end
  return finder.stage_of
end

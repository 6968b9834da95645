-- Finds the nodes that share a kernel of the index engine. A kernel is a tree of stages, each a function of the
-- coordinates. A stage has its `node`, the `extents` of its indexed axes, stages as `operands`, and a `kind`:
--
--   memory   the node's stored result. It may be one that `broadcasts`
--   formula  a node's work, with its `formula`, its `named` sizes and scalars, and the extents that it runs `across`.
--            A built-in one may say that it `takes_sources`, or that it `is_source`: cheap to compute at each read
--   pad      its operand, after the widths `before`, in a border of some `mode` and `value`
--   step     an elementwise op
--   order    its operand, whose axes it takes in `order`
--   task     a node's work, which has a `template` of its own and fuses with nothing

local formula = require("indexed.formula")
local host = require("host")
local indexed = require("indexed.nodes")
local lower = require("indexed.lower")
local shapes = require("lib.shapes")
local util = require("lib.util")

local function memory(node, extents, broadcasts)
  return { kind = "memory", node = node, extents = extents, broadcasts = broadcasts, operands = {} }
end

local function is_step(node)
  local is_plain = node.kind == "op" and node.op.is_elementwise
  for _, each in ipairs(util.joined({ node }, node.inputs)) do
    is_plain = is_plain and not each.type.code and each.type.class ~= "complex"
  end
  return is_plain
end

local function ends_in(node, extents)
  return shapes.same(indexed.last_axes(node.shape, #extents), extents)
end

local Finder = {}
Finder.__index = Finder

function Finder:is_only_for(input, user)
  local alone = self.fuses and not self.graph.is_output[input]
  for _, other in ipairs(self.graph.users[input]) do
    alone = alone and other == user
  end
  return alone
end

local function step(node, extents, operand_of)
  local known = {}
  return { kind = "step", node = node, extents = extents, operands = util.map(node.inputs, function(input)
    known[input] = known[input] or input.is_scalar and { kind = "scalar", node = input, operands = {} }
      or operand_of(input) or memory(input, extents, true)
    return known[input]
  end) }
end

-- The stage that computes an input at each read, if that is cheap.
function Finder:source(node, user, extents)
  local known = self.stage_of[node]
  if not self:is_only_for(node, user) or not ends_in(node, extents) then
    return nil
  elseif known then
    return known.is_source and #known.extents == #extents and known or nil
  end
  return is_step(node) and not node.op.is_costly and step(node, extents, function(input)
    return self:source(input, node, extents)
  end) or nil
end

function Finder:of_work(node, with_sources)
  local work = node.work
  local operands = util.map(node.inputs, function(input, index)
    local extents = work.input_extents[index]
    return with_sources and index == 1 and (work.kind == "pad" and self:before(node, #extents)
      or work.takes_sources and self:source(input, node, extents)) or memory(input, extents)
  end)
  return util.merged(work, { node = node, extents = node.extents, operands = operands })
end

-- The stage of the node's first input that has one to give.
function Finder:before(node, rank)
  for _, input in ipairs(node.inputs) do
    local stage = self.stage_of[input]
    if stage and stage.kind ~= "task" and #stage.extents == (rank or #stage.extents)
      and self:is_only_for(input, node) then
      return stage
    end
  end
end

local function padded(node, before)
  local options, rank, batch = node.options, #before.extents, #node.shape - #before.extents
  local value = options.value or 0
  local fits = not node.shape.leading and math.type(value) and host.scalar_bits(value, node.type.id)
  for place = 1, batch do
    fits = ((options.before or {})[place] or 0) == 0 and ((options.after or {})[place] or 0) == 0 and fits
  end
  return fits and { kind = "pad", node = node, extents = indexed.last_axes(node.shape, rank), operands = { before },
    mode = util.find(formula.BORDERS, options.mode or "constant") - 1, value = { type = node.type, bits = fits },
    before = util.map(before.extents, function(_, place) return (options.before or {})[batch + place] or 0 end) } or nil
end

-- The batch must stay where it is.
local function reordered(node, before)
  local shape, rank = node.inputs[1].shape, #before.extents
  local order = node.name == "move_axis" and shapes.moved_order(shape, node.options)
    or node.name ~= "move_axis" and shapes.order(shape, node.options.axes)
  for place = 1, order and #shape - rank or 0 do
    order = order and order[place] == place and order
  end
  return order and { kind = "order", node = node, operands = { before },
    extents = indexed.last_axes(node.shape, rank),
    order = util.map(before.extents, function(_, place)
      return order[#shape - rank + place] - (#shape - rank)
    end) } or nil
end

function Finder:after(node)
  local before = self:before(node)
  local name = node.kind == "view" and node.name or node.kind == "op" and node.op.type_mask ~= 0 and node.op.name
  if not before or node.stays_a_view then
    return nil
  elseif is_step(node) then
    return ends_in(node, before.extents) and util.merged(step(node, before.extents, function(input)
      return input == before.node and before or nil
    end), { is_source = before.is_source and not node.op.is_costly }) or nil
  elseif name == "pad" then
    return padded(node, before)
  end
  return (name == "permute" or name == "transpose" or name == "move_axis") and reordered(node, before) or nil
end

local function absorb(stage, is_absorbed)
  for _, operand in ipairs(stage.operands) do
    if operand.kind ~= "memory" and operand.kind ~= "scalar" then
      is_absorbed[operand.node] = true
      absorb(operand, is_absorbed)
    end
  end
end

-- Turns the root of each tree into an op. `known` keeps the ops that were made.
return function(graph, fuses, known)
  local finder, is_absorbed = setmetatable({ graph = graph, fuses = fuses, stage_of = {} }, Finder), {}
  for _, node in ipairs(graph.list) do
    local stage = node.work and finder:of_work(node, true) or finder:after(node)
    stage = stage and not lower.is_padded(stage, lower.channel_of(stage)) and lower.fits(stage) and stage
      or node.work and finder:of_work(node, false)
    finder.stage_of[node] = stage
    absorb(stage or { operands = {} }, is_absorbed)
  end
  local made = util.map(graph.list, function(node)
    local stage = finder.stage_of[node]
    return stage and not is_absorbed[node] and { node, lower.to_op(stage, known) } or nil
  end)
  for _, pair in ipairs(made) do
    pair[1].name = nil
    for key, value in pairs(pair[2]) do
      pair[1][key] = value
    end
  end
end

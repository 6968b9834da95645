-- Chooses how a pipeline's tensors lie in memory. A node's `layout` lists the places of its axes, outermost in memory
-- first. With none, it is row-major. Shapes never change: only strides do.
--
-- The steps after a view follow its layout, unless that `is_incidental`. A reshape that no strides can express has its
-- input `copied_as` another layout first.

local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local util = require("lib.util")

local CHANNELS_LAST = { [3] = { 1, 3, 2 }, [4] = { 1, 3, 4, 2 } }
local MOST_PIXEL_CHANNELS = 4
local KEEP_LAYOUT = util.set({ "slice", "flip", "expect", "concat", "pick", "pad", "copy", "reverse",
  "softmax", "log_softmax" })

local layout = {}

-- Whether two layouts of a shape differ only in its axes of 1.
function layout.agree(shape, a, b)
  return shapes.same(shapes.long_places(shape, a), shapes.long_places(shape, b))
end

-- The place of the axis that is contiguous in a node's layout, or in `order`. Nil if it has one element.
function layout.innermost(node, order)
  return table.remove(shapes.long_places(node.shape, order or node.layout))
end

-- Where each axis of a node comes from, if it only reorders its input's.
function layout.axis_order(node)
  local name = nodes.built_in_name(node)
  if name == "move_axis" then
    return shapes.moved_order(node.inputs[1].shape, node.options)
  elseif name == "transpose" or name == "permute" then
    return shapes.order(node.inputs[1].shape, node.options.axes)
  end
  return nil
end

-- The node that a chain of reshapes and transposes starts from.
function layout.behind_reorderings(node)
  while node.name == "reshape" or node.kind == "view" and layout.axis_order(node) do
    node = node.inputs[1]
  end
  return node
end

local function is_channels_last(shape, order)
  local has_many = math.type(shape[2]) and shape[2] > MOST_PIXEL_CHANNELS
  return has_many and CHANNELS_LAST[#shape] ~= nil and layout.agree(shape, order, CHANNELS_LAST[#shape])
end

-- The places of `order`, after the shape's axes of 1.
local function completed(shape, order)
  if is_channels_last(shape, order) and not layout.agree(shape, order, nil) then
    return CHANNELS_LAST[#shape]
  end
  return util.joined(util.filter(util.range(#shape), function(place) return shape[place] == 1 end), order)
end

-- A row-major input that gets another innermost axis is most often about to be copied, unless that makes it channels
-- last.
local function of_reordering(node, order)
  local input = node.inputs[1]
  local moved = util.map(input.layout or util.range(#order), function(place) return util.find(order, place) end)
  local keeps_rows = layout.innermost(node, moved) == layout.innermost(node, util.range(#order))
  local is_chosen = input.layout and not input.is_incidental
  node.is_incidental = not (is_chosen or keeps_rows or is_channels_last(node.shape, moved))
  return moved
end

-- The places on one `side` of some runs.
local function places_of(runs, side)
  local places = {}
  for _, run in ipairs(runs) do
    places = util.joined(places, run[side])
  end
  return places
end

-- Whether views may have left these axes of a node with strides that no single axis has.
local function resists_merging(node, places)
  while node.kind == "view" and (node.name == "slice" or node.name == "flip") do
    local options = node.options
    local touched = shapes.places(node.shape, options.axes or { options.axis })
    local first_spoilt = options.step == 1 and 2 or 1
    if util.any(touched, function(place) return (util.find(places, place) or 0) >= first_spoilt end) then
      return true
    end
    node = node.inputs[1]
  end
  return layout.behind_reorderings(node).name == "broadcast"
end

-- Its runs of axes keep their order in memory. If that takes a copy, only channels last is worth keeping.
local function of_reshape(node)
  local input = node.inputs[1]
  local runs = input.layout and shapes.runs(input.shape, node.shape)
  node.copied_as = nil
  if not runs then
    return nil
  end
  local order = shapes.long_places(input.shape, input.layout)
  local function depth(run)
    return math.max(table.unpack(util.map(run.from, function(place) return util.find(order, place) end)))
  end
  table.sort(runs, function(a, b) return depth(a) < depth(b) end)
  local from, to = places_of(runs, "from"), places_of(runs, "to")
  local has_gaps = util.any(runs, function(run) return #run.from > 1 and resists_merging(input, run.from) end)
  if shapes.same(from, order) and not has_gaps then
    node.is_incidental = input.is_incidental
  elseif is_channels_last(node.shape, to) then
    node.copied_as = completed(input.shape, from)
  else
    node.copied_as = util.range(#input.shape)
    return nil
  end
  return not layout.agree(node.shape, to, nil) and completed(node.shape, to) or nil
end

-- What an op has written counts before a view, and an input of the whole shape before one that is repeated.
local function inherited(node)
  local best, best_rank = nil, 0
  for _, input in ipairs(node.inputs) do
    local is_whole, is_written = shapes.same(input.shape, node.shape), input.kind == "op"
    local rank = 0
    if input.layout and not input.is_incidental and #input.shape == #node.shape then
      rank = 1 + util.bit(is_whole) + 2 * util.bit(is_whole and is_written)
    elseif is_whole and is_written then
      rank = 3
    end
    if rank > best_rank then
      best, best_rank = input.layout, rank
    end
  end
  return best
end

local function preferred(node)
  local op, input = node.op or {}, node.inputs[1]
  if op.layout then
    return op.layout(node)
  elseif node.name == "slice" or node.name == "flip" then
    node.is_incidental = input.is_incidental
    return input.layout
  elseif op.is_elementwise or KEEP_LAYOUT[nodes.built_in_name(node)] then
    return inherited(node)
  elseif node.name == "reshape" then
    return of_reshape(node)
  end
  local order = node.kind == "view" and layout.axis_order(node)
  return order and of_reordering(node, order)
end

-- Nil for row-major.
function layout.of(node)
  local found = not node.shape.leading and preferred(node)
  if found and not shapes.same(found, util.range(#node.shape)) then
    return found
  end
  return nil
end

-- The node if it lies in this order, or else the one copy of it that `copy()` makes. Where the order has `only_rows`,
-- any with the same innermost axis will do.
function layout.arrange(node, order, copy)
  local has_rows = order.only_rows and layout.innermost(node) == layout.innermost(node, order)
  if has_rows or layout.agree(node.shape, node.layout, order) then
    return node
  end
  local key = table.concat(order, " ")
  node.arranged = node.arranged or {}
  if not node.arranged[key] then
    node.arranged[key] = copy()
    node.arranged[key].layout, node.arranged[key].is_for_layout = order, true
  end
  return node.arranged[key]
end

return layout

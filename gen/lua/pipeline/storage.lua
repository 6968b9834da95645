-- Chooses how a pipeline's values lie in memory. A node's `storage` lists the places of its axes, outermost in memory
-- first. With none, it is row-major. Shapes never change: only strides do.

local nodes = require("pipeline.nodes")
local shapes = require("lib.shapes")
local util = require("lib.util")

-- The elements of the narrowest type in a vector of 16 bytes.
local ROW_STEP = 8

local storage = {}

local KEPT_BY_VIEWS = util.set({ "slice", "flip", "expect", "concat" })
local KEPT_BY_OPS = util.set({ "pad", "copy", "reverse", "softmax", "log_softmax" })

local function in_order(shape)
  return util.map(shape, function(_, place) return place end)
end

local function is_same(a, b)
  return table.concat(a, " ") == table.concat(b, " ")
end

-- Where each axis of a node comes from, if it only reorders its input's.
local function order_of(node)
  local shape = node.inputs[1] and node.inputs[1].shape
  local is_permute = node.kind == "op" and node.op.type_mask ~= 0 and node.op.name == "permute"
  return node.name == "move_axis" and shapes.moved_order(shape, node.options)
    or (node.name == "transpose" or is_permute) and shapes.order(shape, node.options.axes) or nil
end

local function reordered(node)
  local order, input = order_of(node), node.inputs[1]
  local moved = order and util.map(input.storage
    or in_order(input.shape), function(place) return util.find(order, place) end)
  local is_channels_last = moved and is_same(moved, { 1, 3, 4, 2 }) and math.type(node.shape[2]) and node.shape[2] > 4
  return (input.storage or is_channels_last) and moved or nil
end

local function inherited(node)
  for _, input in ipairs(node.inputs) do
    if input.storage and #input.shape == #node.shape then
      return input.storage
    end
  end
end

-- Nil for row-major.
function storage.of(node)
  local op = node.kind == "op" and node.op
  local found = not node.shape.leading and (op and op.storage and op.storage(node)
    or (op and (op.is_elementwise or op.type_mask ~= 0 and KEPT_BY_OPS[op.name]) or KEPT_BY_VIEWS[node.name])
      and inherited(node)
    or node.kind == "view" and reordered(node))
  return found and not is_same(found, in_order(node.shape)) and found or nil
end

-- The constant that a node only reorders or reshapes, and the node's strides in it.
local function source_of(node)
  local order, input = order_of(node), node.inputs[1]
  if node.kind == "constant" and not node.source or node.name == "reshape" and input.kind == "constant" then
    local strides, stride = {}, 1
    for place = #node.shape, 1, -1 do
      strides[place], stride = stride, stride * node.shape[place]
    end
    return math.type(stride) and (input or node) or nil, strides
  elseif order then
    local source, strides = source_of(input)
    return source, source and util.map(order, function(place) return strides[place] end)
  end
end

-- A view of a new constant, whose rows are padded to whole vectors.
local function packed(node, order)
  local source, strides = source_of(node)
  if not source or util.find(node.shape, 0) then
    return nil
  end
  local extents = util.map(order, function(place) return node.shape[place] end)
  local last = extents[#extents]
  local padded = util.merged(extents, { [#extents] = last > ROW_STEP and -(-last // ROW_STEP) * ROW_STEP or last })
  local function view(name, input, shape, options)
    return nodes.new({ kind = "view", name = name, inputs = { input }, type = node.type, shape = shape,
      options = options,
      label = source.label, origin = source.origin })
  end
  local constant = nodes.new({ kind = "constant", type = node.type, shape = padded, label = source.label,
    origin = source.origin, source = source, extents = extents,
    strides = util.map(order, function(place) return strides[place] end) })
  constant = padded[#padded] == last and constant
    or view("slice", constant, extents, { axis = #extents - 1, start = 0, count = last, step = 1 })
  constant = is_same(order, in_order(order)) and constant or view("transpose", constant, node.shape,
    { axes = util.map(order, function(_, place) return util.find(order, place) - 1 end) })
  constant.is_packed = true
  return constant
end

-- Constant weights, rearranged at build time. Any others stay as they are.
function storage.pack(node, order)
  local key = table.concat(order, " ")
  node.packed = node.packed or {}
  node.packed[key] = node.packed[key] or packed(node, order) or node
  return node.packed[key]
end

-- The node if it lies in this order, or else the one copy of it that `copy()` makes.
function storage.arrange(node, order, copy)
  if not node.arranged and not is_same(node.storage or in_order(node.shape), order) then
    node.arranged = copy()
    node.arranged.storage, node.arranged.is_for_storage = order, true
  end
  return node.arranged or node
end

return storage

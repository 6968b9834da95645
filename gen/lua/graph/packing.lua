-- Rearranges constant weights at build time, into the order in memory that an op reads best.

local host = require("host")
local layout = require("graph.layout")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local util = require("lib.util")

-- The elements of a 16-bit type in a vector of 16 bytes.
local ROW_MULTIPLE = 8

local function permuted(list, order)
  return util.map(order, function(place) return list[place] end)
end

local function dense_strides(shape)
  local strides, stride = {}, 1
  for place = #shape, 1, -1 do
    if not math.type(shape[place]) then
      return nil
    end
    strides[place], stride = stride, stride * shape[place]
  end
  return strides
end

-- The constant that a node only reorders or reshapes, and the node's strides in it. Nil if there is none.
local function source_of(node)
  local order, input = layout.axis_order(node), node.inputs[1]
  if node.kind == "constant" then
    return node, dense_strides(node.shape)
  elseif node.name == "reshape" and input.kind == "constant" and dense_strides(node.shape) then
    return input, dense_strides(node.shape)
  elseif order then
    local source, strides = source_of(input)
    return source, source and permuted(strides, order)
  end
  return nil
end

-- The fields of a constant that takes the source's elements as gen/bundle/rearrange.h describes.
local function rearranged(source, arrangement)
  local fields = { kind = "constant", shape = arrangement.shape }
  if source.bytes then
    fields.bytes = host.rearranged(source.bytes, arrangement)
  else
    fields.file = util.merged(arrangement, { path = source.file, offset = source.offset })
    fields.offset, fields.size = 0, dense_strides(fields.shape)[1] * fields.shape[1] * arrangement.element_size
  end
  return fields
end

-- A matrix remembers a view of its first packed copy that has its own shape and elements, for graph/tied.lua.
local function remember(source, strides, view)
  if #source.shape ~= 2 or #view.shape ~= 2 or source.as_packed then
    return
  end
  local own, swap = dense_strides(source.shape), { 2, 1 }
  if shapes.same(view.shape, source.shape) and shapes.same(strides, own) then
    source.as_packed = view
  elseif shapes.same(view.shape, permuted(source.shape, swap)) and shapes.same(strides, permuted(own, swap)) then
    source.as_packed = nodes.new({ kind = "view", name = "transpose", inputs = { view }, shape = source.shape,
      options = { axes = { 1, 0 } }, type = source.type, label = source.label, origin = source.origin })
  end
end

-- A view of a new constant, whose rows are padded to whole vectors unless the order `is_dense`.
local function packed(node, order)
  local source, strides = source_of(node)
  if not source or util.find(node.shape, 0) then
    return node
  end
  local function new(fields)
    return nodes.new(util.merged(fields, { type = node.type, label = source.label, origin = source.origin }))
  end
  local extents = permuted(node.shape, order)
  local padded, row = shapes.copy(extents), extents[#extents]
  if row > ROW_MULTIPLE and not order.is_dense then
    padded[#padded] = (row + ROW_MULTIPLE - 1) // ROW_MULTIPLE * ROW_MULTIPLE
  end
  local result = new(rearranged(source, { shape = padded, strides = permuted(strides, order), row_elements = row,
    element_size = node.type.size }))
  if padded[#padded] ~= row then
    result = new({ kind = "view", name = "slice", inputs = { result }, shape = extents,
      options = { axis = #extents - 1, start = 0, count = row, step = 1 } })
  end
  if not shapes.same(order, util.range(#order)) then
    local axes = util.map(util.inverse(order), function(place) return place - 1 end)
    result = new({ kind = "view", name = "transpose", inputs = { result }, shape = node.shape,
      options = { axes = axes } })
  end
  result.packed_as = order
  remember(source, strides, result)
  return result
end

-- Constant weights, rearranged at build time. Any others stay as they are.
return function(node, order)
  local key = table.concat(order, " ") .. tostring(order.is_dense)
  node.packed = node.packed or {}
  node.packed[key] = node.packed[key] or packed(node, order)
  return node.packed[key]
end

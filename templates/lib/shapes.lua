-- What the generator knows of a pipeline's shapes. A shape lists its last axes as sizes. If more may come before
-- them, its `leading` field stands for those.
--
-- Each op has one symbolic rule, in Lua, and one concrete rule, in the runtime. Where the runtime accepts a call, they
-- must agree on every extent, though a symbolic rule may answer `unknown` for inputs with leading axes.

local broadcast = require("lib.broadcasting")
local util = require("lib.util")

local shapes = {}

function shapes.unknown()
  return { leading = {} }
end

function shapes.copy(shape)
  return util.merged(shape)
end

function shapes.format(shape)
  local axes = util.map(shape, tostring)
  if shape.leading then
    table.insert(axes, 1, "...")
  end
  return "[" .. table.concat(axes, ", ") .. "]"
end

-- Of anything that has a `type` and a `shape`.
function shapes.format_tensor(tensor)
  return tensor.type.name .. " " .. shapes.format(tensor.shape)
end

-- For what is wrong at any size. The pipeline's tracer adds the manifest's line.
function shapes.fail(format, ...)
  error({ mistake = format:format(...) })
end

-- The product of the extents from the place `first` to `last`, by default of all.
function shapes.count(shape, first, last)
  local count = 1
  for place = first or 1, last or #shape do
    count = count * shape[place]
  end
  return count
end

-- What is known of the last `rank` axes. It may be less than that.
function shapes.last_axes(shape, rank)
  return { table.unpack(shape, math.max(#shape - rank + 1, 1)) }
end

-- What comes before the last `rank` axes.
function shapes.batch(shape, rank)
  if shape.leading and #shape < rank then
    return shapes.unknown()
  end
  return util.merged({ table.unpack(shape, 1, #shape - rank) }, { leading = shape.leading })
end

function shapes.extended(shape, extents)
  return util.merged(util.joined(shape, extents), { leading = shape.leading })
end

function shapes.same(a, b)
  return a.leading == b.leading and #a == #b and util.all(a, function(extent, place) return extent == b[place] end)
end

-- Whether two extents are sure to differ.
function shapes.differ(a, b)
  return a ~= b and math.type(a - b) ~= nil
end

local function broadcast_pair(a, b)
  local longer, shorter = a, b
  if #a < #b then
    longer, shorter = b, a
  end
  local result = shapes.copy(longer)
  for back = 0, #shorter - 1 do
    local left, right = a[#a - back], b[#b - back]
    if math.type(left) and math.type(right) and left ~= right and left ~= 1 and right ~= 1 then
      shapes.fail("shapes %s and %s do not broadcast", shapes.format(longer), shapes.format(shorter))
    end
    result[#longer - back] = broadcast(left, right)
  end
  if shorter.leading and not (a.leading == b.leading and #a == #b) then
    return shapes.extended(shapes.unknown(), shapes.last_axes(result, #shorter))
  end
  return result
end

function shapes.broadcast(list)
  local result = list[1] or {}
  for index = 2, #list do
    if #result == 0 and not result.leading then
      result = list[index]
    else
      result = broadcast_pair(result, list[index])
    end
  end
  return result
end

-- Whether a shape is sure to stay as it is when it broadcasts with another, if the two broadcast at all.
function shapes.covers(shape, other)
  return shapes.same(shapes.broadcast({ shape, other }), shape)
end

-- The place in the list of an axis that counts from 0, or from the end. Nil if it is not known.
function shapes.place(shape, axis)
  if not math.type(axis) or shape.leading and (axis >= 0 or -axis > #shape) then
    return nil
  elseif axis < -#shape or axis >= #shape then
    shapes.fail("axis %d is out of range for shape %s", axis, shapes.format(shape))
  end
  return axis % #shape + 1
end

-- The places of an option's axes, in its order. Nil if they are not all known.
function shapes.places(shape, axes)
  if axes == "all" and shape.leading then
    return nil
  elseif axes == "all" then
    return util.range(#shape)
  elseif type(axes) ~= "table" then
    return {}
  end
  local places = util.map(axes, function(axis) return shapes.place(shape, axis) end)
  if #places < #axes then
    return nil
  end
  return places
end

-- The places of an order of all the axes, which is the reverse if none is given.
function shapes.order(shape, axes)
  if shape.leading then
    return nil
  elseif not axes or #axes == 0 then
    return util.map(shape, function(_, place) return #shape + 1 - place end)
  end
  local order = shapes.places(shape, axes)
  if type(axes) == "string" or #order ~= #shape or util.count(util.set(order)) ~= #shape then
    shapes.fail("the order must name each axis of shape %s once", shapes.format(shape))
  end
  return order
end

-- The order that takes the axis `from` to the place `to`. Nil if those are not known.
function shapes.moved_order(shape, options)
  local from, to = shapes.place(shape, options.from), shapes.place(shape, options.to)
  if not (from and to) then
    return nil
  end
  local order = util.range(#shape)
  table.insert(order, to, table.remove(order, from))
  return order
end

-- The places of the axes whose extent is not 1, in their own order or in `order`.
function shapes.long_places(shape, order)
  return util.filter(order or util.range(#shape), function(place) return shape[place] ~= 1 end)
end

-- The shortest run of axes, from these places in the lists on, that has the same count on both sides.
local function shortest_run(from, to, first, other_first)
  for length = 0, #from - first + #to - other_first do
    for last = first, math.min(first + length, #from) do
      local other_last = other_first + length - (last - first)
      if other_last <= #to and shapes.count(from, first, last) == shapes.count(to, other_first, other_last) then
        return last, other_last
      end
    end
  end
  return #from, #to
end

-- Cuts a reshape into runs of axes that it regroups only among themselves. Each has its places `from` and `to`, less
-- those of extent 1. Nil if that cannot be told.
function shapes.runs(from, to)
  if from.leading or to.leading or util.find(from, 0) or util.find(to, 0) then
    return nil
  end
  local places, extents = {}, {}
  for side, shape in ipairs({ from, to }) do
    places[side] = shapes.long_places(shape)
    extents[side] = util.map(places[side], function(place) return shape[place] end)
  end
  local runs, first, other_first = {}, 1, 1
  while first <= #places[1] and other_first <= #places[2] do
    local last, other_last = shortest_run(extents[1], extents[2], first, other_first)
    table.insert(runs, { from = { table.unpack(places[1], first, last) },
      to = { table.unpack(places[2], other_first, other_last) } })
    first, other_first = last + 1, other_last + 1
  end
  return first > #places[1] and other_first > #places[2] and runs or nil
end

-- Shape rules that several ops share.

function shapes.of_first(inputs)
  return inputs[1]
end

function shapes.reversed(inputs, options)
  shapes.places(inputs[1], options.axes)
  return inputs[1]
end

function shapes.permuted(inputs, options)
  local order = shapes.order(inputs[1], options.axes)
  if not order then
    return shapes.unknown()
  end
  return util.map(order, function(place) return inputs[1][place] end)
end

return shapes

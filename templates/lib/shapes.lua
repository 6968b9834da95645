-- What the generator knows of a pipeline's shapes. A shape lists its last axes as sizes. If more may come before
-- them, its `leading` field stands for those.
--
-- The runtime's shape rules have the last word, so a rule here may always answer `unknown`.

local sizes = require("lib.sizes")
local util = require("lib.util")

local shapes = {}

function shapes.unknown()
  return { leading = {} }
end

function shapes.copy(shape)
  return util.merged(shape)
end

function shapes.spell(shape)
  return "[" .. table.concat(util.joined({ shape.leading and "..." }, util.map(shape, tostring)), ", ") .. "]"
end

-- For what is wrong at any size. The pipeline's tracer adds the manifest's line.
function shapes.fail(format, ...)
  error({ mistake = format:format(...) })
end

function shapes.same(a, b)
  local same = a.leading == b.leading and #a == #b
  for index = 1, #a do
    same = same and a[index] == b[index]
  end
  return same
end

-- Whether two extents are sure to differ.
function shapes.differ(a, b)
  return a ~= b and math.type(a - b) ~= nil
end

local function broadcast_pair(a, b)
  if #a < #b then
    a, b = b, a
  end
  local result = shapes.copy(a)
  for back = 0, #b - 1 do
    local left, right = a[#a - back], b[#b - back]
    if math.type(left) and math.type(right) and left ~= right and left ~= 1 and right ~= 1 then
      shapes.fail("shapes %s and %s do not broadcast", shapes.spell(a), shapes.spell(b))
    end
    result[#a - back] = sizes.broadcast(left, right)
  end
  if b.leading and not (a.leading == b.leading and #a == #b) then
    return util.merged({ table.unpack(result, #a - #b + 1) }, shapes.unknown())
  end
  return result
end

function shapes.broadcast(list)
  local result = {}
  for _, shape in ipairs(list) do
    result = #result == 0 and not result.leading and shape or broadcast_pair(result, shape)
  end
  return result
end

-- The place in the list of an axis that counts from 0, or from the end. Nil if it is not known.
function shapes.place(shape, axis)
  if not math.type(axis) or shape.leading and (axis >= 0 or -axis > #shape) then
    return nil
  elseif axis < -#shape or axis >= #shape then
    shapes.fail("axis %d is out of range for shape %s", axis, shapes.spell(shape))
  end
  return axis < 0 and #shape + axis + 1 or axis + 1
end

-- The places of an option's axes, in its order. Nil if they are not all known.
function shapes.places(shape, axes)
  if axes == "all" then
    return not shape.leading and util.map(shape, function(_, place) return place end) or nil
  end
  local list = type(axes) == "table" and axes or {}
  local places = util.map(list, function(axis)
    return shapes.place(shape, axis)
  end)
  return #places == #list and places or nil
end

-- The places of an order of all the axes, which is the reverse if none is given.
function shapes.order(shape, axes)
  if shape.leading then
    return nil
  end
  local order = axes and #axes > 0 and shapes.places(shape, axes) or util.map(shape, function(_, place)
    return #shape + 1 - place
  end)
  if #util.sorted_keys(util.set(order)) ~= #shape or #order ~= #shape or type(axes) == "string" then
    shapes.fail("the order must name each axis of shape %s once", shapes.spell(shape))
  end
  return order
end

-- The order that takes the axis `from` to the place `to`. Nil if those are not known.
function shapes.moved_order(shape, options)
  local from, to = shapes.place(shape, options.from), shapes.place(shape, options.to)
  local order = from and to and util.map(shape, function(_, place) return place ~= from and place or nil end)
  return order and table.insert(order, to, from) or order
end

-- Shape rules that several ops share.

function shapes.of_first(inputs)
  return inputs[1]
end

function shapes.permuted(inputs, options)
  local order = shapes.order(inputs[1], options.axes)
  return order and util.map(order, function(place) return inputs[1][place] end) or shapes.unknown()
end

return shapes

-- The symbolic shape rules of the product engine. runtime/engines/product/ has the concrete ones.

local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local util = require("lib.util")

local rules = {}

-- What some shapes broadcast to, but for the last two axes of each, and then `last`.
function rules.batched(inputs, last)
  if util.any(inputs, function(shape) return shape.leading and #shape < 2 end) then
    return shapes.unknown()
  end
  local batches = util.map(inputs, function(shape) return shapes.batch(shape, 2) end)
  return shapes.extended(shapes.broadcast(batches), last)
end

function rules.matmul(inputs)
  local a, b = table.unpack(inputs)
  local k = b[#b - 1] or not b.leading and b[#b]
  if a[#a] and k and shapes.differ(a[#a], k) then
    shapes.fail("the last axis of shape %s is %s, but axis %d of shape %s is %s", shapes.format(a), a[#a],
      -math.min(#b, 2), shapes.format(b), k)
  elseif #b == 2 and not b.leading and #a > 0 then
    return util.merged(a, { [#a] = b[2] })
  end
  return rules.batched(inputs, util.joined({ a[#a - 1] }, { b[#b - 1] and b[#b] }))
end

local function number_at(list, place, usual)
  list = list or {}
  return list[place] or list[1] or usual
end

-- One spatial axis's options. A window's `reach` is the elements from its first tap to its last.
local function axis_of(options, weights, place, count)
  local taps = number_at(options.window, place, 1)
  if weights then
    taps = weights[2 + place]
  end
  local before = number_at(options.padding, place, 0)
  return {
    stride = number_at(options.stride, place, 1),
    reach = (taps - 1) * number_at(options.dilation, place, 1) + 1,
    before = before,
    after = (options.padding or {})[count + place] or before,
    added = number_at(options.output_padding, place, 0),
  }
end

local function ceil_divide(a, b)
  return (a + b - 1) // b
end

-- A plan refuses an input that is shorter than the window, unless it is empty.
local function conv_extent(extent, axis, options)
  if axis.stride == 0 then
    shapes.fail("stride cannot be 0")
  elseif (options.same or "no") ~= "no" then
    return ceil_divide(extent, axis.stride)
  end
  local room = extent + axis.before + axis.after - axis.reach
  if not options.ceil then
    return sizes.max(room // axis.stride + 1, 0)
  end
  -- Rounding up drops the last window if that starts past the input.
  local windows = ceil_divide(room, axis.stride) + 1
  local kept = sizes.min(room + axis.stride - 1, extent + axis.before - 1) // axis.stride + 1
  if not sizes.is_at_most(axis.after, axis.reach) then
    kept = sizes.max(kept, windows - 1)
  end
  return sizes.max(kept, 0)
end

-- An empty input gives an empty result.
local function transposed_extent(extent, axis)
  local offset = axis.reach + axis.added - axis.before - axis.after - axis.stride
  return extent * axis.stride + offset * sizes.min(extent, 1)
end

local function windowed(inputs, options, extent_of, channels_of)
  local x, weights = table.unpack(inputs)
  if x.leading or weights and weights.leading then
    return shapes.unknown()
  elseif #x < 3 or #x > 4 then
    shapes.fail("the input needs a batch, channels and 1 or 2 spatial axes, but has shape %s", shapes.format(x))
  elseif weights and #weights ~= #x then
    shapes.fail("the input %s and the weights %s must have the same number of axes", shapes.format(x),
      shapes.format(weights))
  end
  local result, channel, first_spatial = shapes.copy(x), 2, 3
  if options.layout == "nhwc" then
    channel, first_spatial = #x, 2
  end
  if weights then
    result[channel] = channels_of(weights)
  end
  for place = 1, #x - 2 do
    local at = first_spatial + place - 1
    result[at] = extent_of(x[at], axis_of(options, weights, place, #x - 2), options)
  end
  return result
end

function rules.conv(inputs, options)
  return windowed(inputs, options, conv_extent, function(weights) return weights[1] end)
end

function rules.conv_transpose(inputs, options)
  return windowed(inputs, options, transposed_extent, function(weights)
    return weights[2] * number_at(options.groups, 1, 1)
  end)
end

return rules

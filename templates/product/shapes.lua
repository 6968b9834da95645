-- The shapes of products, as far as the generator can tell. runtime/engines/product/ has the last word.

local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local util = require("lib.util")

local rules = {}

-- What some shapes broadcast to, but for the last two axes of each, and then `last`.
function rules.batched(inputs, last)
  local batches = {}
  for index, shape in ipairs(inputs) do
    if shape.leading and #shape < 2 then
      return shapes.unknown()
    end
    batches[index] = util.merged({ table.unpack(shape, 1, #shape - 2) }, { leading = shape.leading })
  end
  local batch = shapes.broadcast(batches)
  return util.merged(util.joined(batch, last), { leading = batch.leading })
end

function rules.matmul(inputs)
  local a, b = table.unpack(inputs)
  local inner = b[#b - 1] or not b.leading and b[#b]
  if a[#a] and inner and shapes.differ(a[#a], inner) then
    shapes.fail("the last axis of shape %s is %s, but axis %d of shape %s is %s", shapes.spell(a), a[#a],
      -math.min(#b, 2), shapes.spell(b), inner)
  elseif #b == 2 and not b.leading and #a > 0 then
    return util.merged(a, { [#a] = b[2] })
  end
  return rules.batched(inputs, util.joined({ a[#a - 1] }, { b[#b - 1] and b[#b] }))
end

local function number_at(list, place, usual)
  return list and (list[place] or list[1]) or usual
end

-- One spatial axis's options.
local function axis_of(options, weights, place, count)
  local padding = options.padding or {}
  return { taps = weights and weights[2 + place] or number_at(options.window, place, 1),
    stride = number_at(options.stride, place, 1), dilation = number_at(options.dilation, place, 1),
    before = number_at(padding, place, 0), after = padding[count + place] or number_at(padding, place, 0),
    added = number_at(options.output_padding, place, 0) }
end

local function slid(extent, axis, options)
  if axis.stride == 0 then
    shapes.fail("stride cannot be 0")
  elseif (options.same or "no") ~= "no" then
    return (extent + axis.stride - 1) // axis.stride
  end
  local room = extent + axis.before + axis.after - (axis.taps - 1) * axis.dilation - 1
  return not options.ceil and room // axis.stride + 1
    or sizes.min(room + axis.stride - 1, extent + axis.before - 1) // axis.stride + 1
end

local function spread(extent, axis)
  return (extent - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1 + axis.added - axis.before - axis.after
end

local function windowed(is_transposed)
  return function(inputs, options)
    local x, weights = table.unpack(inputs)
    if x.leading or #x < 3 or #x > 4 or weights and (weights.leading or #weights ~= #x) then
      return shapes.unknown()
    end
    local result, channel = shapes.copy(x), options.layout == "nhwc" and #x or 2
    result[channel] = not weights and x[channel]
      or is_transposed and weights[2] * number_at(options.groups, 1, 1) or weights[1]
    for place = 1, #x - 2 do
      local at = channel == 2 and place + 2 or place + 1
      result[at] = (is_transposed and spread or slid)(x[at], axis_of(options, weights, place, #x - 2), options)
    end
    return result
  end
end

rules.slid, rules.spread = windowed(false), windowed(true)

return rules

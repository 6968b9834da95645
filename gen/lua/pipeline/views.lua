-- The views that a pipeline's body may take. runtime/pipeline/views.c applies them.
--
--   options  each row is as an op's. A list that is given with no name is the first
--   shape    function(shapes, options): the result's. It fills in the options that were left out

local host = require("host")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local util = require("lib.util")

local function numbers(...)
  return util.map({ ... }, function(name)
    return { name = name, kind = "size" }
  end)
end

local function require_option(options, name)
  return options[name] or shapes.fail("it needs the option %s", name)
end

local function whole_shape(options)
  local shape = require_option(options, "shape")
  if type(shape) ~= "table" or #shape > host.max_rank then
    shapes.fail("shape takes a list of %d sizes at most", host.max_rank)
  end
  return shapes.copy(shape)
end

local function count_of(shape, skipped)
  local count = 1
  for place, size in ipairs(shape) do
    count = place == skipped and count or count * size
  end
  return count
end

-- Sizes on both sides cancel, so that [n, h, 4] to [n, -1] gives 4 * h.
local function quotient(from, to, open)
  local left, divisor = util.merged(from), 1
  for place, size in ipairs(to) do
    local twin = util.find(left, size)
    if place ~= open and twin and size ~= 0 then
      table.remove(left, twin)
    elseif place ~= open then
      divisor = divisor * size
    end
  end
  return count_of(left), divisor
end

local function reshape(inputs, options)
  local from, to = inputs[1], whole_shape(options)
  local open = util.find(to, -1)
  if open and util.find({ table.unpack(to, open + 1) }, -1) then
    shapes.fail("only one size may be -1")
  end
  if from.leading then
    return open and util.merged({ table.unpack(to, open + 1) }, shapes.unknown()) or to
  end
  local count, divisor = quotient(from, to, open)
  local is_known = math.type(count) and math.type(divisor)
  if open and divisor == 0 or is_known and (open and count % divisor ~= 0 or not open and count ~= divisor) then
    shapes.fail("shape %s cannot become %s", shapes.spell(from), shapes.spell(to))
  elseif open then
    to[open] = count // divisor
  end
  return to
end

local function with_extent(shape, place, extent)
  local result = place and shapes.copy(shape) or shapes.unknown()
  result[place or 1] = place and extent or nil
  return result
end

local function slice(inputs, options)
  local shape = inputs[1]
  local place, step = shapes.place(shape, require_option(options, "axis")), options.step or 1
  if not math.type(options.axis) then
    shapes.fail("axis takes a number that does not depend on the inputs")
  elseif not math.type(step) or step == 0 then
    shapes.fail("step takes a whole number other than 0")
  end
  options.step, options.start = step, options.start or (step > 0 and 0 or -1)
  if not options.count then
    local extent = shape[place] or shapes.fail("it needs a count, since the axis's extent is not known")
    local start = math.type(options.start) and options.start < 0 and options.start + extent or options.start
    options.count = step > 0 and (extent - start + step - 1) // step or start // -step + 1
    options.count = options.start == 0 and step > 0 and options.count or sizes.max(options.count, 0)
    -- An empty slice may start anywhere.
    options.start = options.start == 0 and 0 or sizes.min(options.count, 1) * start
  end
  return with_extent(shape, place, options.count)
end

local function windows(inputs, options)
  local shape, size = inputs[1], require_option(options, "size")
  local place = shapes.place(shape, require_option(options, "axis"))
  options.step = options.step or 1
  if options.step == 0 then
    shapes.fail("step must be at least 1")
  end
  local result = with_extent(shape, place, place and (shape[place] - size) // options.step + 1)
  result[#result + 1] = size
  return result
end

local function concat(inputs, options)
  options.axis = options.axis or 0
  local result = shapes.copy(inputs[1])
  local place = shapes.place(result, options.axis)
  for _, other in ipairs({ table.unpack(inputs, 2) }) do
    if not place or other.leading ~= result.leading or result.leading and #other ~= #result then
      return shapes.unknown()
    end
    for axis = 1, math.max(#result, #other) do
      if #other ~= #result or axis ~= place and shapes.differ(result[axis], other[axis]) then
        shapes.fail("shapes %s and %s differ off the joined axis", shapes.spell(inputs[1]), shapes.spell(other))
      end
    end
    result[place] = result[place] + other[place]
  end
  return result
end

local function move_axis(inputs, options)
  local shape = inputs[1]
  require_option(options, "from")
  require_option(options, "to")
  local order = shapes.moved_order(shape, options)
  return order and util.merged(util.map(order, function(place) return shape[place] end), { leading = shape.leading })
    or shapes.unknown()
end

local function flip(inputs, options)
  shapes.places(inputs[1], options.axes)
  return inputs[1]
end

local SHAPE = { { name = "shape", kind = "sizes" } }

return {
  reshape = { options = SHAPE, shape = reshape, keeps_order = true, can_be_undone = true },
  broadcast = { options = SHAPE, shape = function(_, options) return whole_shape(options) end },
  slice = { options = numbers("axis", "start", "count", "step"), shape = slice },
  windows = { options = numbers("axis", "size", "step"), shape = windows },
  transpose = { options = { { name = "axes", kind = "axes" } }, shape = shapes.permuted },
  move_axis = { options = numbers("from", "to"), shape = move_axis, can_be_undone = true },
  flip = { options = { { name = "axes", kind = "axes", usual = "all" } }, shape = flip },
  concat = { options = numbers("axis"), shape = concat, joins = true },
}

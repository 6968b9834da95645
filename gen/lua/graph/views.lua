-- The views that a pipeline's body may take. runtime/pipeline/views.c applies them.
--
--   options  each row is as an op's. A list that is given with no name is the first
--   shape    function(shapes, options): the result's. It fills in the options that were left out
--   joins    it takes a list of tensors

local host = require("host")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local util = require("lib.util")

local function size_options(...)
  return util.map({ ... }, function(name)
    return { name = name, kind = "size" }
  end)
end

local function require_option(options, name)
  local value = options[name]
  if not value then
    shapes.fail("it needs the option %s", name)
  end
  return value
end

local function whole_shape(options)
  local shape = require_option(options, "shape")
  if type(shape) ~= "table" or #shape > host.max_rank then
    shapes.fail("shape takes a list of %d sizes at most", host.max_rank)
  end
  return shapes.copy(shape)
end

-- The counts of elements, less the extents that both shapes have. So [n, h, 4] to [n, -1] gives 4 * h and 1.
local function cancelled_counts(from, to, open)
  local left, divisor = shapes.copy(from), 1
  for place, size in ipairs(to) do
    local equal = size ~= 0 and util.find(left, size)
    if place ~= open and equal then
      table.remove(left, equal)
    elseif place ~= open then
      divisor = divisor * size
    end
  end
  return shapes.count(left), divisor
end

local function cannot_reshape(count, divisor, has_open)
  if has_open and divisor == 0 then
    return true
  elseif not math.type(count) or not math.type(divisor) then
    return false
  elseif has_open then
    return count % divisor ~= 0
  end
  return count ~= divisor
end

local function reshape(inputs, options)
  local from, to = inputs[1], whole_shape(options)
  local open = util.find(to, -1)
  if open and util.find({ table.unpack(to, open + 1) }, -1) then
    shapes.fail("only one size may be -1")
  elseif from.leading and open then
    return util.merged({ table.unpack(to, open + 1) }, shapes.unknown())
  elseif from.leading then
    return to
  end
  local count, divisor = cancelled_counts(from, to, open)
  local are_empty = not open and util.find(from, 0) and util.find(to, 0)
  if cannot_reshape(count, divisor, open) and not are_empty then
    shapes.fail("shape %s cannot become %s", shapes.format(from), shapes.format(to))
  elseif open then
    to[open] = count // divisor
  end
  return to
end

local function with_extent(shape, place, extent)
  local result = shapes.copy(shape)
  result[place] = extent
  return result
end

-- Sets the count to all the indices that are left.
local function take_rest(options, extent)
  local start, step = options.start, options.step
  if start == 0 and step > 0 then
    options.count = (extent + step - 1) // step
    return
  elseif math.type(start) and start < 0 then
    start = start + extent
  end
  if step > 0 then
    options.count = sizes.max((extent - start + step - 1) // step, 0)
  else
    options.count = sizes.max(start // -step + 1, 0)
  end
  -- An empty slice may start anywhere.
  options.start = sizes.min(options.count, 1) * start
end

local function slice(inputs, options)
  local shape = inputs[1]
  local place = shapes.place(shape, require_option(options, "axis"))
  options.step = options.step or 1
  if not math.type(options.axis) then
    shapes.fail("axis takes a number that does not depend on the inputs")
  elseif not math.type(options.step) or options.step == 0 then
    shapes.fail("step takes a whole number other than 0")
  elseif not options.start then
    options.start = -util.bit(options.step < 0)
  end
  if not options.count then
    if not shape[place] then
      shapes.fail("it needs a count, since the axis's extent is not known")
    end
    take_rest(options, shape[place])
  end
  if not place then
    return shapes.unknown()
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
  local result = shapes.unknown()
  if place then
    result = with_extent(shape, place, (shape[place] - size) // options.step + 1)
  end
  table.insert(result, size)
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
        shapes.fail("shapes %s and %s differ off the joined axis", shapes.format(inputs[1]), shapes.format(other))
      elseif axis ~= place and math.type(other[axis]) then
        result[axis] = other[axis]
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
  if not order then
    return shapes.unknown()
  end
  return util.merged(util.map(order, function(place) return shape[place] end), { leading = shape.leading })
end

local function pick(inputs, options)
  local index, first = require_option(options, "index"), inputs[1]
  if math.type(index) then
    return inputs[index + 1] or shapes.fail("its index is %d, but it has %d inputs", index, #inputs)
  elseif util.any(inputs, function(shape) return shape.leading or #shape ~= #first end) then
    return shapes.unknown()
  end
  return util.map(first, function(extent, place)
    local extents = util.column(inputs, place)
    return util.count(util.set(extents)) == 1 and extent or sizes.pick(index, extents, sizes.gate)
  end)
end

local SHAPE = { { name = "shape", kind = "sizes" } }

return {
  reshape = { options = SHAPE, shape = reshape, keeps_order = true, can_be_undone = true },
  broadcast = { options = SHAPE, shape = function(_, options) return whole_shape(options) end },
  slice = { options = size_options("axis", "start", "count", "step"), shape = slice },
  windows = { options = size_options("axis", "size", "step"), shape = windows },
  transpose = { options = { { name = "axes", kind = "axes" } }, shape = shapes.permuted },
  move_axis = { options = size_options("from", "to"), shape = move_axis, can_be_undone = true },
  flip = { options = { { name = "axes", kind = "axes", usual = "all" } }, shape = shapes.reversed },
  concat = { options = size_options("axis"), shape = concat, joins = true },
  pick = { options = size_options("index"), shape = pick, joins = true, keeps_order = true, can_be_undone = true },
}

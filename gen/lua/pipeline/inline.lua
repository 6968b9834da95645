-- A pipeline's call of another. The inner one is traced again in place, so that the two fuse.

local calls = require("graph.calls")
local nodes = require("graph.nodes")
local operands = require("graph.operands")
local read_options = require("graph.options")
local shapes = require("lib.shapes")
local tensors = require("graph.tensors")
local util = require("lib.util")

local MAX_NESTING = 32

local function refuse_input(input, node, advice)
  shapes.fail("its input should be %s, but is %s%s", input.text, nodes.format(node), advice or "")
end

-- The extents that an input's axes must have. It binds the names that are new.
local function expected_extents(input, axes, node, named)
  return util.map(axes, function(axis, place)
    local extent = node.shape[#node.shape - #axes + place]
    if not math.type(axis) then
      named[axis] = named[axis] or extent or refuse_input(input, node, "; give the outer input its axes")
    end
    local expected = named[axis] or axis
    if extent and shapes.differ(extent, expected) then
      refuse_input(input, node)
    end
    return expected
  end)
end

-- What cannot be settled now is checked when a plan is made.
local function bind_input(trace, input, node, named)
  local axes, shape = input.axes or { is_open = true }, node.shape
  local has_too_few, has_too_many = #shape < #axes and not shape.leading, #shape > #axes and not axes.is_open
  if node.type ~= input.type or has_too_few or has_too_many then
    refuse_input(input, node)
  end
  local expected = expected_extents(input, axes, node, named)
  if (axes.is_open or not shape.leading) and shapes.same(shapes.last_axes(shape, #axes), expected) then
    return node
  end
  local batch = {}
  if axes.is_open then
    batch = shapes.batch(shape, #axes)
  end
  return trace:add({ kind = "view", name = "expect", inputs = { node }, type = node.type, label = input.label,
    shape = shapes.extended(batch, expected), options = { shape = expected, leading = axes.is_open } })
end

local function overload_for(overloads, arguments)
  return util.first(overloads, function(pipeline)
    return util.all(pipeline.inputs, function(input, index)
      local node = tensors.node(arguments[index])
      return not node or node.is_scalar or node.type == input.type
    end)
  end) or overloads[1]
end

-- The sizes and parameters that the call gives, by name.
local function read_named(trace, pipeline, given)
  local rows = util.map(pipeline.sizes, function(size)
    return { name = size.label, kind = "size", usual = size.default }
  end)
  local named = read_options(given, rows, util.joined(util.column(pipeline.params, "label"), { "label" }))
  for _, size in ipairs(pipeline.sizes) do
    if not named[size.label] then
      shapes.fail("the size %s has no default, and was not given", size.label)
    end
    trace:require(named[size.label], ("the size %s of %s cannot be negative"):format(size.label, pipeline.name))
  end
  for _, param in ipairs(pipeline.params) do
    named[param.label] = tensors.new(operands.read_param(trace, given[param.label], param))
  end
  return named
end

-- `run_body(pipeline, inputs, named, label)` gives the packed results of a pipeline's body.
return function(trace, overloads, arguments, run_body)
  local pipeline = overload_for(overloads, arguments)
  local count = #pipeline.inputs
  if arguments.n < count or arguments.n > count + 1 then
    calls.refuse_count(count)
  elseif trace.depth == MAX_NESTING then
    shapes.fail("pipelines are nested more than %d deep", MAX_NESTING)
  end
  local given = arguments[count + 1] or {}
  local named, label, outer_prefix = read_named(trace, pipeline, given), pipeline.name, trace.prefix
  if not named.label then
    label = operands.read_label(given.label) or label
  end
  if pipeline.body then
    trace.prefix = outer_prefix .. label .. "/"
  end
  local inputs = util.map(pipeline.inputs, function(input, index)
    return bind_input(trace, input, operands.read_tensor(trace, arguments[index], input.type), named)
  end)
  trace.depth = trace.depth + 1
  local results = run_body(pipeline, inputs, named, label)
  trace.depth, trace.prefix = trace.depth - 1, outer_prefix
  return table.unpack(results, 1, results.n)
end

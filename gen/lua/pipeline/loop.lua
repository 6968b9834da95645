-- op.loop. Its body becomes a pipeline of its own, whose inputs are the carried values, and then the outer tensors
-- that it reads. runtime/runner/loops.c runs it.

local data_sizes = require("graph.data_sizes")
local host = require("host")
local new_trace = require("graph.trace")
local operands = require("graph.operands")
local polynomials = require("lib.polynomials")
local read_options = require("graph.options")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local tensors = require("graph.tensors")
local types = require("types")
local util = require("lib.util")

local MAX_NESTING, ENDLESS = 32, 1 << 52

local function is_tensor_list(list)
  return util.is_plain_table(list) and #list == util.count(list) and util.all(list, tensors.node)
end

local function nodes_of(trace, list)
  return util.map(list, function(tensor)
    local node = trace:adopt(tensors.node(tensor)) or shapes.fail("its body returns a tensor of another pipeline")
    if node.shape.leading then
      shapes.fail("it needs to know the ranks of its values; state the axes of the pipeline's inputs")
    end
    return operands.as_tensor(trace, node)
  end)
end

local function new_body(outer)
  local parent, inner = outer.pipeline, new_trace(outer.origin)
  local top = parent.top or parent
  -- Merged bundles may give one name to pipelines of different inputs.
  local checksum = host.checksum(table.concat(util.column(top.inputs, "text"), " "))
  top.loop_count = (top.loop_count or 0) + 1
  inner.allows_f16 = outer.allows_f16
  inner.outer, inner.request, inner.calls, inner.depth = outer, outer.request, outer.calls, outer.depth + 1
  inner.prefix, inner.pipeline = outer.prefix, { name = ("_%s_%016x_%d"):format(top.name, checksum, top.loop_count),
    help = top.name, top = top, entry = top.entry, fuses = top.fuses, draws = top.draws, sizes = {},
    params = util.joined(parent.params, { { label = ".trip" .. inner.depth, type = types.i64 } }),
    trip = sizes.named(".trip" .. top.loop_count) }
  polynomials.lone_atom(inner.pipeline.trip).is_trip = true
  return inner, inner.pipeline
end

local function add_carried(inner, first, growing)
  local node = inner:add_input(first)
  for _, axis in ipairs(growing or {}) do
    local place = math.type(axis) and shapes.place(first.shape, axis) or shapes.fail("grows lists axes")
    node.shape[place] = data_sizes.extent(inner, node, place)
  end
  return node
end

local function carried_result(inner, number, new, first)
  local old = inner.inputs[number]
  local message = ("carried value %d changes its shape; name the axes that change in `grows`"):format(number)
  if new.type ~= old.type or #new.shape ~= #old.shape then
    shapes.fail("carried value %d is %s, but the body makes it %s", number, shapes.format_tensor(old),
      shapes.format_tensor(new))
  end
  local shape = {}
  for place, extent in ipairs(old.shape) do
    shape[place] = extent == first.shape[place] and extent
    if shape[place] then
      inner:require(sizes.min(new.shape[place] - extent, extent - new.shape[place]), message)
    end
  end
  return { type = new.type, shape = shape }
end

local function stacked_result(inner, new, trips)
  local shape = util.map(new.shape, function(extent) return not inner:varies(extent) and extent end)
  if #shape == host.max_rank then
    shapes.fail("a stack would have more than %d axes", host.max_rank)
  end
  return { type = new.type, shape = util.joined({ trips }, shape),
    options = { empty = util.map(shape, function(extent) return extent or 0 end) } }
end

-- The size that ends the loop if it is 0, or nil.
local function read_condition(inner, given, label)
  if tensors.node(given) then
    return data_sizes.read(inner, nodes_of(inner, { given })[1], 0, label)
  elseif given ~= nil and not sizes.from(given) then
    shapes.fail("its body's third result must be a size or a tensor")
  end
  return sizes.from(given)
end

-- An extent that only the run can tell is false in the result's fields.
local function add_results(outer, loop, results)
  return util.map(results, function(fields)
    local node = outer:add(util.merged(fields, { kind = "loop_result", inputs = { loop }, label = loop.label }))
    node.label = loop.label
    for place = 1, #node.shape do
      node.shape[place] = node.shape[place] or data_sizes.extent(outer, node, place)
    end
    return node
  end)
end

-- `run_in(trace, body, ...)` calls a function whose calls go to that trace.
return function(outer, arguments, run_in)
  local first, given = arguments[1], arguments[2]
  if not is_tensor_list(first) or not util.is_plain_table(given) or type(given.body) ~= "function" then
    shapes.fail("it takes a list of the tensors that it carries, and then { body = function(trip, ...) ... end }")
  elseif not util.is_plain_table(given.grows or {}) or not util.all(given.grows or {}, util.is_plain_table) then
    shapes.fail("grows has a list of axes for each carried tensor, as in { { 0 } }")
  elseif outer.depth == MAX_NESTING then
    shapes.fail("loops and pipelines are nested more than %d deep", MAX_NESTING)
  end
  local trips = read_options(given, { { name = "trips", kind = "size", usual = ENDLESS } },
    { "body", "grows", "label" }).trips
  local label, inner, body = operands.read_label(given.label) or "loop", new_body(outer)
  first = nodes_of(outer, first)
  local carried = util.map(first, function(node, number)
    return tensors.new(add_carried(inner, node, (given.grows or {})[number]))
  end)
  local next, stacked, condition = run_in(inner, given.body, body.trip, table.unpack(carried))
  if not is_tensor_list(next) or #next ~= #first or not is_tensor_list(stacked or {})
    or #next + #(stacked or {}) == 0 then
    shapes.fail("its body must return a list of the %d that it carries, and a list of tensors to stack", #first)
  end
  local outputs = nodes_of(inner, util.joined(next, stacked or {}))
  body.goes_on, trips = read_condition(inner, condition, label), sizes.max(sizes.min(trips, ENDLESS), 0)
  local results = util.map(outputs, function(node, number)
    if first[number] then
      return carried_result(inner, number, node, first[number])
    end
    return stacked_result(inner, node, not body.goes_on and trips)
  end)
  if math.max(#inner.inputs, #outputs) > host.max_ports then
    shapes.fail("its body reads or returns more than %d tensors", host.max_ports)
  end
  body.input_nodes, body.carried, body.trips = inner.inputs, #first, trips
  body.inputs = util.map(inner.inputs, function(node) return { label = "input", type = node.type } end)
  body.outputs = util.map(outputs, function(node) return { name = label, node = node } end)
  body.loop = outer:add({ kind = "loop", name = body.name, inputs = util.column(inner.inputs, "source"),
    type = outputs[1].type, shape = {}, label = label })
  body.loop.extras, outer.calls = add_results(outer, body.loop, results), inner.calls
  inner:finish()
  table.insert(outer.roots, { node = body.loop })
  table.insert(body.top.bodies, body)
  return table.unpack(util.map(body.loop.extras, tensors.new))
end

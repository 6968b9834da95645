-- Runs a pipeline's body once, on values that stand for tensors, and keeps the nodes that its calls make. A pipeline
-- that it calls is traced again in place, so that the two fuse.

local call_library = require("indexed.call")
local calls = require("pipeline.calls")
local engines = require("engines")
local host = require("host")
local library = require("library.ops")
local nearest = require("manifest.nearest")
local nodes = require("pipeline.nodes")
local read_options = require("pipeline.options")
local sandbox = require("sandbox")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local storage = require("pipeline.storage")
local types = require("types")
local util = require("lib.util")
local views = require("pipeline.views")

local MAX_CALLS, MAX_NESTING = 10000, 32

-- The trace under way: its `request`, the `origin` of the present call, and the `prefix` of its labels.
local tracing

local function add(fields)
  local node = fields.serial and fields or nodes.new(fields)
  node.origin, node.label = tracing.origin, node.label and tracing.prefix .. node.label
  node.owner, node.storage = node.kind ~= "constant" and tracing or nil, storage.of(node)
  return node
end

local function check_owner(value)
  local node = nodes.of(value)
  if node and node.owner and node.owner ~= tracing then
    shapes.fail("it got a tensor of another pipeline")
  end
  return node
end

-- Runs `make` for a call at `origin`, and reports its mistakes there, with the weights that it was given.
local function guarded(name, origin, arguments, make)
  if not tracing then
    sandbox.fail(origin, "%s can be used only in a pipeline's body", name)
  end
  tracing.origin, tracing.calls = origin, tracing.calls + 1
  if tracing.calls > MAX_CALLS then
    sandbox.fail(origin, "the pipeline has more than %d nodes", MAX_CALLS)
  end
  local weights = {}
  local results = table.pack(pcall(function()
    for index = 1, arguments.n do
      local node = check_owner(arguments[index])
      weights[#weights + 1] = node and node.file and nodes.spell(node) or nil
      for _, inner in pairs(not node and type(arguments[index]) == "table" and arguments[index] or {}) do
        check_owner(inner)
      end
    end
    return make()
  end))
  if results[1] then
    return table.unpack(results, 2, results.n)
  elseif type(results[2]) ~= "table" or not rawget(results[2], "mistake") then
    error(results[2], 0)
  end
  sandbox.fail(origin, "%s: %s%s", name, results[2].mistake,
    #weights > 0 and " (" .. table.concat(weights, "; ") .. ")" or "")
end

for event, name in pairs({ __add = "add", __sub = "sub", __mul = "mul", __div = "div", __pow = "pow",
  __unm = "neg" }) do
  nodes.Value[event] = function(a, b)
    local arguments = name == "neg" and table.pack(a) or table.pack(a, b)
    return guarded(name, sandbox.here(), arguments, function()
      return nodes.value(calls.op(add, engines.ops[name], nil, arguments))
    end)
  end
end

local function returned_names(pipeline, results)
  local only = results.n == 1 and not nodes.of(results[1]) and type(results[1]) == "table" and results[1]
  local by_name = only and #only == 0 and only
  local list = not by_name and (only or { table.unpack(results, 1, results.n) })
  local names = pipeline.output_names or by_name and util.sorted_keys(by_name) or util.map(list, function(_, index)
    return #list == 1 and "output" or "output" .. index
  end)
  local count = #util.sorted_keys(by_name or list)
  if list and (count ~= #list or not only and count ~= results.n) then
    pipeline.entry:fail("body", "the body must return tensors either all by name or all in order, with no nil")
  elseif count ~= #names or count == 0 or count > host.max_ports then
    pipeline.entry:fail("body", "the body returns %d tensors, but %s", count, pipeline.output_names
      and ("outputs names %d"):format(#names) or ("must return 1 to %d"):format(host.max_ports))
  end
  return names, by_name, list
end

-- A body returns tensors, a list of them, or a table of them by name. Each output has a `name` and a `node`.
local function read_outputs(pipeline, results)
  local names, by_name, list = returned_names(pipeline, results)
  local seen = {}
  return util.map(names, function(name, index)
    local node = nodes.of(by_name and rawget(by_name, name) or list and list[index] or false)
    if not nodes.is_label(name) or seen[name] then
      pipeline.entry:fail("body", "each output needs a name of its own, which is %s", nodes.LABEL_RULE)
    elseif not node or node.owner and node.owner ~= tracing then
      pipeline.entry:fail("body", "the body returns no tensor of its own for the output %q", name)
    end
    seen[name] = true
    return { name = name, node = node }
  end)
end

local function add_check(size, message)
  table.insert(tracing.checks, { size = size, message = message })
end

local op = {}

-- A pipeline that the generator made has no body, but can `make` its nodes.
local function run_body(pipeline, inputs, named, label)
  if pipeline.make then
    local results = table.pack(table.unpack(util.map({ pipeline.make(add, inputs, named, label, add_check) },
      nodes.value)))
    return read_outputs(pipeline, results), results
  end
  local arguments = util.map(inputs, nodes.value)
  arguments[#inputs + 1] = setmetatable(named, {
    __index = function(_, name)
      sandbox.fail(sandbox.here(), "%s has no size or parameter %q; it has %s", pipeline.name, tostring(name),
        next(named) and table.concat(util.sorted_keys(named), ", ") or "none")
    end,
  })
  local results = table.pack(pipeline.body(op, table.unpack(arguments)))
  return read_outputs(pipeline, results), results
end

-- Binds an inner pipeline's sizes. What cannot be settled now is checked when a plan is made.
local function bind_input(input, node, named)
  local axes, shape = input.axes or { is_open = true }, node.shape
  local function refuse(why)
    shapes.fail("its input should be %s, but is %s%s", input.text, nodes.spell(node), why or "")
  end
  if node.type ~= input.type or #shape < #axes and not shape.leading or #shape > #axes and not axes.is_open then
    refuse()
  end
  local expected, is_sure = {}, axes.is_open or not shape.leading
  for place, axis in ipairs(axes) do
    local extent = shape[#shape - #axes + place]
    expected[place] = math.type(axis) and axis or named[axis] or extent or refuse("; give the outer input its axes")
    named[axis] = not math.type(axis) and expected[place] or nil
    if extent and shapes.differ(extent, expected[place]) then
      refuse()
    end
    is_sure = is_sure and extent == expected[place]
  end
  if is_sure then
    return node
  end
  local known = util.joined({ table.unpack(shape, 1, axes.is_open and #shape - #axes or 0) }, expected)
  known.leading = axes.is_open and shape.leading and (#shape >= #axes and shape.leading or {}) or nil
  return add({ kind = "view", name = "expect", inputs = { node }, type = node.type, shape = known,
    options = { shape = expected, leading = axes.is_open }, label = input.label })
end

local function overload_for(overloads, arguments)
  for _, pipeline in ipairs(overloads) do
    local fits = true
    for index, input in ipairs(pipeline.inputs) do
      local node = nodes.of(arguments[index])
      fits = fits and (not node or node.is_scalar or node.type == input.type)
    end
    if fits then
      return pipeline
    end
  end
  return overloads[1]
end

local function call_pipeline(pipeline, arguments)
  local count, named = #pipeline.inputs, {}
  if arguments.n < count or arguments.n > count + 1 then
    shapes.fail("it takes %d input%s, and then maybe a table of options", count, count == 1 and "" or "s")
  elseif tracing.depth == MAX_NESTING then
    shapes.fail("pipelines are nested more than %d deep", MAX_NESTING)
  end
  local given = arguments[count + 1] or {}
  local options = read_options(given, util.map(pipeline.sizes, function(size)
    return { name = size.label, kind = "size", usual = size.default }
  end), util.joined(util.map(pipeline.params, function(param) return param.label end), { "label" }))
  for _, size in ipairs(pipeline.sizes) do
    named[size.label] = options[size.label] or shapes.fail("the size %s has no default, and was not given", size.label)
  end
  for _, param in ipairs(pipeline.params) do
    named[param.label] = nodes.value(calls.param(add, rawget(given, param.label), param))
  end
  local outer, label = tracing.prefix, not named.label and calls.label(rawget(given, "label")) or pipeline.name
  tracing.prefix = pipeline.make and outer or outer .. label .. "/"
  local inputs = util.map(pipeline.inputs, function(input, index)
    return bind_input(input, calls.tensor(add, calls.operand(add, arguments[index], input.type)), named)
  end)
  tracing.depth = tracing.depth + 1
  local _, results = run_body(pipeline, inputs, named, label)
  tracing.depth, tracing.prefix = tracing.depth - 1, outer
  return table.unpack(results, 1, results.n)
end

local function of_two_sizes(combine)
  return function(arguments)
    local a, b = sizes.from(arguments[1]), sizes.from(arguments[2])
    return a and b and arguments.n == 2 and combine(a, b) or shapes.fail("it takes two sizes")
  end
end

local helpers = { min_size = of_two_sizes(sizes.min), max_size = of_two_sizes(sizes.max) }

function helpers.letterbox_fit(arguments)
  local from, to = table.unpack(util.map({ 1, 2 }, function(index)
    return type(arguments[index]) == "table" and util.map(arguments[index], sizes.from) or {}
  end))
  return #from == 2 and #to == 2 and library.letterbox.fit(from, to) or shapes.fail("it takes two of { height, width }")
end

function helpers.constant(arguments)
  local type = types[tostring(arguments[1]):lower()]
  if _G.type(type) ~= "table" or not type.id or arguments.n ~= 2 then
    shapes.fail('it takes a type and numbers, as in op.constant("f32", { 1, 2 })')
  end
  return nodes.value(add(nodes.constant(arguments[2], type)))
end

-- Users' names come first, so that a later built-in cannot change what a manifest means.
local function maker_of(name, request)
  local found = request.ops[name]
  if request.pipelines[name] then
    return function(arguments) return call_pipeline(overload_for(request.pipelines[name], arguments), arguments) end
  elseif request.overloads[name] or found and found.input_count > 0 then
    return function(arguments) return nodes.value(calls.op(add, found, request.overloads[name], arguments)) end
  elseif library[name] then
    return function(arguments) return call_library(add, add_check, library[name], arguments) end
  end
  return views[name] and function(arguments)
    return nodes.value(calls.view(add, name, views[name], arguments))
  end or helpers[name]
end

local function explain_unknown(name, request)
  if request.ops[name] then
    return ("%s has no input, so a pipeline cannot use it; use op.broadcast or op.pad"):format(name)
  end
  local near = nearest(name:lower(),
    util.sorted_keys(util.merged(request.ops, request.pipelines, library, views, helpers)))
  return ("there is no op %q; %s"):format(name, #near > 0 and "did you mean " .. table.concat(near, " or ") .. "?"
    or "declare an op or a pipeline before the pipeline that uses it")
end

setmetatable(op, {
  __index = function(_, name)
    local named_at = sandbox.here()
    local request = (tracing or sandbox.fail(named_at, "op can be used only in a pipeline's body")).request
    local make = maker_of(name, request) or sandbox.fail(named_at, "%s", explain_unknown(tostring(name), request))
    return function(...)
      local arguments = table.pack(...)
      -- `return op.name(...)` leaves no trace of the caller's line.
      local origin = debug.getinfo(1, "t").istailcall and named_at or sandbox.here()
      return guarded(name, origin, arguments, function() return make(arguments) end)
    end
  end,
  __newindex = function()
    sandbox.fail(sandbox.here(), "op cannot be changed; write a local function instead")
  end,
})

-- Gives the pipeline its `input_nodes` and `outputs`.
return function(pipeline, request)
  if tracing then
    pipeline.entry:fail(nil, "a pipeline cannot be declared inside another's body")
  end
  tracing = { request = request, origin = pipeline.entry:origin(), prefix = "", calls = 0, depth = 0, checks = {} }
  local named = {}
  for _, size in ipairs(pipeline.sizes) do
    named[size.label] = sizes.named(size.label)
  end
  for number, param in ipairs(pipeline.params) do
    named[param.label] = nodes.value(add({ kind = "scalar", param = number, type = param.type, shape = {},
      is_scalar = true }))
  end
  pipeline.input_nodes = util.map(pipeline.inputs, function(input)
    local shape = (not input.axes or input.axes.is_open) and shapes.unknown() or {}
    for place, axis in ipairs(input.axes or {}) do
      shape[place] = math.type(axis) and axis or sizes.named(axis)
      named[axis] = not math.type(axis) and shape[place] or nil
    end
    return add({ kind = "input", type = input.type, shape = shape, label = input.label })
  end)
  pipeline.checks = tracing.checks
  pipeline.outputs = guarded(pipeline.name, tracing.origin, { n = 0 }, function()
    return (run_body(pipeline, pipeline.input_nodes, named, pipeline.name))
  end)
  for _, output in ipairs(pipeline.outputs) do
    output.node = calls.tensor(add, output.node)
  end
  tracing = nil
end

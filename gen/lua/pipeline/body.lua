-- Runs a pipeline's body once, on symbolic tensors, and keeps the nodes that its calls make.

local budget = require("budget")
local built_ins = require("pipeline.built_ins")
local calls = require("graph.calls")
local inline = require("pipeline.inline")
local loop = require("pipeline.loop")
local nearest = require("manifest.nearest")
local new_trace = require("graph.trace")
local nodes = require("graph.nodes")
local operands = require("graph.operands")
local read_outputs = require("pipeline.outputs")
local sandbox = require("sandbox")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local tensors = require("graph.tensors")
local util = require("lib.util")

-- The one under way. It also has its `request`, and counts its `calls` and the `depth` of inner pipelines.
local trace

local function adopted(value)
  local node = tensors.node(value)
  if not node or trace:owns(node) then
    return value
  end
  return tensors.new(trace:adopt(node) or shapes.fail("it got a tensor of another pipeline"))
end

local function adopt_all(arguments)
  for index = 1, arguments.n do
    local given = arguments[index]
    arguments[index] = adopted(given)
    for key, inner in next, util.is_plain_table(given) and given or {} do
      local own = adopted(inner)
      if tensors.node(own) ~= tensors.node(inner) then
        arguments[index] = util.merged(arguments[index], { [key] = own })
      end
    end
  end
end

-- A call's checks matter only where a run computes one of its `results`.
local function note_results(first_check, results)
  for index = first_check, #trace.checks do
    local check = trace.checks[index]
    check.results = check.results or util.map({ table.unpack(results, 2, results.n) }, tensors.node)
  end
end

local function format_weights(arguments)
  local weights = {}
  for index = 1, arguments.n do
    local node = tensors.node(arguments[index])
    if node and node.file then
      table.insert(weights, nodes.format(node))
    end
  end
  if #weights == 0 then
    return ""
  end
  return " (" .. table.concat(weights, "; ") .. ")"
end

-- Runs `call(trace, arguments)` for the line at `origin`, and reports its mistakes there.
local function call_at(origin, name, call, arguments)
  if not trace then
    sandbox.fail(origin, "%s can be used only in a pipeline's body", name)
  end
  trace.origin, trace.calls = origin, trace.calls + 1
  if trace.calls > budget.most_calls() then
    sandbox.fail(origin, "the pipeline has more than %d nodes", budget.most_calls())
  end
  budget.add_call()
  local first_check = #trace.checks + 1
  local results = table.pack(pcall(function()
    adopt_all(arguments)
    return call(trace, arguments)
  end))
  if results[1] then
    note_results(first_check, results)
    return table.unpack(results, 2, results.n)
  elseif type(results[2]) ~= "table" or not rawget(results[2], "mistake") then
    error(results[2], 0)
  end
  sandbox.fail(origin, "%s: %s%s", name, results[2].mistake, format_weights(arguments))
end

for event, name in pairs({ __add = "add", __sub = "sub", __mul = "mul", __div = "div", __pow = "pow" }) do
  tensors.Tensor[event] = function(a, b)
    return call_at(sandbox.here(), name, built_ins[name], table.pack(a, b))
  end
end

function tensors.Tensor.__unm(a)
  return call_at(sandbox.here(), "neg", built_ins.neg, table.pack(a))
end

local op = {}

local function with_known_names(named, pipeline)
  return setmetatable(named, {
    __index = function(_, name)
      local known = table.concat(util.sorted_keys(named), ", ")
      if known == "" then
        known = "none"
      end
      sandbox.fail(sandbox.here(), "%s has no size or parameter %q; it has %s", pipeline.name, tostring(name), known)
    end,
  })
end

-- Gives the packed results, and the outputs. A pipeline that the generator made has no body, but can `make` its nodes.
local function run_body(pipeline, inputs, named, label)
  local outer_allows_f16 = trace.allows_f16
  trace.allows_f16 = outer_allows_f16 or pipeline.allows_f16
  local results
  if pipeline.make then
    results = table.pack(table.unpack(util.map({ pipeline.make(trace, inputs, named, label) }, tensors.new)))
  else
    local arguments = util.joined(util.map(inputs, tensors.new), { with_known_names(named, pipeline) })
    results = table.pack(pipeline.body(op, table.unpack(arguments)))
  end
  trace.allows_f16 = outer_allows_f16
  return results, read_outputs(trace, pipeline, results)
end

local function run_in(inner, body, ...)
  local outer = trace
  trace = inner
  local results = table.pack(body(...))
  trace = outer
  return table.unpack(results, 1, results.n)
end

-- Users' names come first, so that a later built-in cannot change what a manifest means.
local function callable(name, request)
  if request.pipelines[name] then
    return function(_, arguments)
      return inline(trace, request.pipelines[name], arguments, run_body)
    end
  elseif request.overloads[name] then
    return function(_, arguments)
      return tensors.new(calls.op(trace, request.ops[name], request.overloads[name], arguments))
    end
  elseif name == "loop" then
    return function(_, arguments)
      return loop(trace, arguments, run_in)
    end
  end
  return built_ins[name]
end

local function explain_unknown(name, request)
  if request.ops[name] then
    return ("%s has no input, so a pipeline cannot use it; use op.broadcast or op.pad"):format(name)
  end
  local near = nearest(name:lower(), util.sorted_keys(util.merged(request.ops, request.pipelines, built_ins)))
  if #near > 0 then
    return ("there is no op %q; did you mean %s?"):format(name, table.concat(near, " or "))
  end
  return ("there is no op %q; declare an op or a pipeline before the pipeline that uses it"):format(name)
end

setmetatable(op, {
  __index = function(_, name)
    local named_at = sandbox.here()
    if not trace then
      sandbox.fail(named_at, "op can be used only in a pipeline's body")
    end
    local call = callable(name, trace.request)
    if not call then
      sandbox.fail(named_at, "%s", explain_unknown(tostring(name), trace.request))
    end
    return function(...)
      -- `return op.name(...)` leaves no trace of the caller's line.
      if debug.getinfo(1, "t").istailcall then
        return call_at(named_at, name, call, table.pack(...))
      end
      return call_at(sandbox.here(), name, call, table.pack(...))
    end
  end,
  __newindex = function()
    sandbox.fail(sandbox.here(), "op cannot be changed; write a local function instead")
  end,
})

local function add_input(input, named)
  local shape = {}
  if not input.axes or input.axes.is_open then
    shape = shapes.unknown()
  end
  for place, axis in ipairs(input.axes or {}) do
    if not math.type(axis) then
      named[axis] = sizes.named(axis)
    end
    shape[place] = named[axis] or axis
  end
  return trace:add({ kind = "input", type = input.type, shape = shape, label = input.label })
end

-- Gives the pipeline its `input_nodes`, `outputs`, `trace` and `roots`, and the `bodies` of its loops, innermost first.
return function(pipeline, request)
  if trace then
    pipeline.entry:fail(nil, "a pipeline cannot be declared inside another's body")
  end
  trace = new_trace(pipeline.entry:origin())
  trace.request, trace.calls, trace.depth = request, -1, 0 -- The body's own call does not count.
  trace.pipeline, pipeline.bodies = pipeline, {}
  local named = {}
  for _, size in ipairs(pipeline.sizes) do
    named[size.label] = sizes.named(size.label)
  end
  for number, param in ipairs(pipeline.params) do
    named[param.label] = tensors.new(trace:add({ kind = "scalar", param = number, type = param.type, shape = {},
      is_scalar = true }))
  end
  pipeline.input_nodes = util.map(pipeline.inputs, function(input) return add_input(input, named) end)
  pipeline.outputs = call_at(trace.origin, pipeline.name, function()
    return select(2, run_body(pipeline, pipeline.input_nodes, named, pipeline.name))
  end, table.pack())
  for _, output in ipairs(pipeline.outputs) do
    output.node = operands.as_tensor(trace, output.node)
  end
  trace:finish()
  trace = nil
end

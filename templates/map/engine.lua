-- The map engine: the elementwise ops, users' maps, and fill. gen/lua/engines.lua describes these fields.

local family = require("lib.family")
local rows = require("map.ops")
local scale_of = require("map.scale")
local shapes = require("lib.shapes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local STRATEGIES = { "map.general", "map.flat", "map.rows", "map.pixels", "map.planar", "map.tiles" }

local function step_of(op, inputs, output)
  local row, operand = op.row, inputs[#inputs].compute
  local step = {
    name = op.name,
    inputs = util.map(inputs, function(input, index)
      return { type = input, label = row.inputs[index]:match("%S+$") }
    end),
    params = util.map(row.params or {}, function(param)
      return { type = operand, label = param.name, default = steps.default_bits(operand, param.default) }
    end),
    output = output,
    operand = operand,
    expr = row.expr,
    compares = row.output == "bool",
    body = row.body,
    takes_scale = row.takes_scale,
    header = row.takes_scale and "engines/map/scale_job.h",
  }
  if operand == types.f32 then
    step.function_of = row.f32
  elseif operand.class == "integer" then
    step.expr, step.body = row.integer or row.expr, row.integer_body or row.body
    if row.wraps then
      step.operand = types.integer(operand.size, false)
    end
  end
  if step.body then
    return steps.new(step)
  elseif row.scalar then
    return steps.scalar(step)
  end
  return steps.vector(step)
end

-- The inputs that a bare type in a manifest stands for.
local function uniform_inputs(op, type)
  return util.map(op.row.inputs, function(_, index)
    if index <= op.leading_bools then
      return types.bool
    end
    return type
  end)
end

-- The default comes first.
local function outputs_for(op, inputs)
  local row, type, outputs = op.row, inputs[#inputs], {}
  if util.set(op.accepts)[type] and util.names(inputs) == util.names(uniform_inputs(op, type)) then
    outputs = util.joined({ types[row.output] or type }, types.of(row.converts or ""))
  end
  for _, extra in ipairs(op.mixed_signatures or {}) do
    local from, to = extra:match("(.*)%->(.*)")
    if from == util.names(inputs, ",") then
      table.insert(outputs, types[to])
    end
  end
  return outputs
end

local function signatures(op, inputs, output)
  if #inputs == 1 then
    inputs = uniform_inputs(op, inputs[1])
  end
  local outputs = outputs_for(op, inputs)
  output = output or outputs[1]
  if not util.set(outputs)[output or false] then
    return nil
  end
  local name = ("%s_%s_to_%s"):format(op.name, util.names(inputs, "_"), output.name)
  return { { inputs = inputs, output = output, default = output == outputs[1],
    family = family.new({ name = name, strategies = STRATEGIES, step = step_of(op, inputs, output),
      output = output }) } }
end

local function is_transposed(node)
  return node.kind == "view" and (node.name == "transpose" or is_transposed(node.inputs[1]))
end

-- Only a view has pixels to spread over planes, and only a last axis of their width has pixels at all.
local function is_useful(kernel, node)
  local last = node.shape[#node.shape]
  if kernel.strategy == "map.planar" then
    return node.inputs[1].kind ~= "op"
  elseif kernel.strategy == "map.tiles" then
    return util.any(node.inputs, is_transposed)
  end
  return kernel.strategy ~= "map.pixels" or not math.type(last) or last == kernel.variant or last == 1
end

local in_pipelines = { is_elementwise = true, shape = shapes.broadcast, is_useful = is_useful, fusion = {} }

function in_pipelines.fusion.family(_, parts)
  return family.new({ name = parts.name, strategies = STRATEGIES, step = parts.load, output = parts.output })
end

local ops = {}
for name, row in pairs(rows) do
  local outputs = { types[row.output] }
  if row.converts then
    outputs = types.of(row.converts)
  end
  ops[name] = util.merged(in_pipelines, { rules = "map", row = row, accepts = types.of(row.types),
    input_count = #row.inputs, is_costly = row.costly, scale_of = row.takes_scale and scale_of,
    leading_bools = util.bit(row.inputs[1]:find("^bool ")), scaled = row.takes_scale,
    needs_output = row.converts ~= nil and not row.output, mixed_signatures = row.signatures,
    outputs = outputs, signatures = signatures })
end

ops.fill = { rules = "fill", accepts = types.all, input_count = 0, keeps_type = true }

function ops.fill.signatures(op, inputs)
  local bits = types.integer(inputs[1].size, false)
  local step = steps.vector({ name = "fill", inputs = {}, params = { { type = bits, label = "value" } },
    output = bits, operand = bits, expr = "value" })
  return family.by_size(op, inputs[1], family.new({ name = "fill" .. bits.size, step = step, output = bits,
    strategies = { "map.general", "map.flat", "map.rows" } }))
end

local own = { rules = "map", fields = { "round", "overflow" } }

function own.declare(_, declared)
  local step = steps.scalar(declared)
  return { op = util.merged(in_pipelines,
    { is_costly = #declared.lets > 0 or declared.expr:find("[%w_]%s*%(") ~= nil }),
    family = family.new({ name = declared.family_name, strategies = STRATEGIES, step = step, output = step.output }) }
end

return { ops = ops, own = own, strategies = require("map.strategies") }

-- Turns the op tables into catalog records, and a requested signature into its family.

local elementwise = require("ops.elementwise")
local family = require("family")
local reduction = require("reduction")
local reductions = require("ops.reductions")
local structural = require("ops.structural")
local types = require("types")
local util = require("util")

local builtin = { ops = {} }

local function mask(list)
  local bits = 0
  for _, type in ipairs(list) do
    bits = bits | 1 << type.id
  end
  return bits
end

for name, row in pairs(elementwise) do
  local accepts = types.of(row.types)
  builtin.ops[name] = { name = name, engine = "map", row = row, accepts = accepts, input_count = #row.inputs,
    leading_bools = row.inputs[1]:find("^bool ") and 1 or 0, scaled = row.scaled,
    needs_output = row.converts ~= nil and not row.output,
    output_mask = mask(row.converts and types.of(row.converts) or { types[row.output] }) }
end
for name, row in pairs(reductions.ops) do
  local rule = reductions.combines[row.combine].rule
  builtin.ops[name] = { name = name, engine = "reduce", row = row, accepts = reduction.accepts(name),
    input_count = 1, gives_index = rule == "index", needs_elements = rule == "index" or rule == "extreme" }
end
for name, row in pairs(structural) do
  builtin.ops[name] = { name = name, engine = row.engine, row = row, input_count = row.in_place and 0 or 1,
    accepts = row.by_size and types.all or types.of("float") }
end
for _, op in pairs(builtin.ops) do
  op.type_mask = mask(op.accepts)
end

function builtin.spell(inputs, output)
  return util.names(inputs, ",") .. "->" .. output.name
end

-- The inputs of the signature that a bare type stands for.
local function inputs_for(op, type)
  local inputs = {}
  for index = 1, math.max(op.input_count, 1) do
    inputs[index] = index <= (op.leading_bools or 0) and types.bool or type
  end
  return inputs
end

local function map_family(op, inputs, output)
  local row, type = op.row, inputs[#inputs]
  local operand = type.compute
  local whole = operand.class == "integer"
  return family.new({
    name = ("%s_%s_to_%s"):format(op.name, util.names(inputs, "_"), output.name),
    strategies = family.map_strategies,
    inputs = util.map(inputs, function(input, index)
      return { type = input, label = row.inputs[index]:match("%S+$") }
    end),
    params = util.map(row.params or {}, function(param)
      return { type = operand, label = param.name, default = family.default_bits(operand, param.default) }
    end),
    output = output,
    operand = whole and row.wraps and types.integer(operand.size, false) or operand,
    expr = whole and row.integer or row.expr,
    compares = row.output == "bool",
    scalar = row.scalar,
    body = row.body,
    scaled = row.scaled,
  })
end

local function map_signatures(op, inputs, output)
  local row, type = op.row, inputs[#inputs]
  local uniform = op.type_mask >> type.id & 1 == 1 and util.names(inputs) == util.names(inputs_for(op, type))
  local outputs = {}
  if uniform then
    outputs = row.converts and types.of(row.converts) or {}
    table.insert(outputs, 1, types[row.output] or type)
  end
  for _, extra in ipairs(row.signatures or {}) do
    local from, to = extra:match("(.*)%->(.*)")
    outputs[#outputs + 1] = from == util.names(inputs, ",") and types[to] or nil
  end
  output = output or outputs[1]
  if util.set(outputs)[output or false] then
    return { { inputs = inputs, output = output, default = output == outputs[1],
      family = map_family(op, inputs, output) } }
  end
end

local function reduce_signatures(op, type, output)
  local of = reduction.of(op.name, type)
  if output and not util.set(of.outputs)[output] then
    return nil
  end
  local key, shared = reduction.shared_finish(op.name, of)
  local finish = family.new({ name = ("%s_of_%s"):format(op.name, key), finishes = true,
    strategies = { "reduce.finish" }, inputs = { { type = of.total } }, reduction = shared })
  local first = family.new({ name = op.name .. "_" .. type.name, finish = finish,
    strategies = family.reduce_strategies, inputs = { { type = type } }, reduction = of })
  return util.map(of.outputs, function(each, index)
    return { inputs = { type }, output = each, default = index == 1, family = first, spelling = type.name }
  end)
end

local function structural_signatures(op, type)
  local row = op.row
  local stored = row.by_size and types.integer(type.size, false) or type
  local name = row.by_size and row.family .. type.size or row.family .. "_" .. type.name
  local shared = family.new({
    name = name,
    strategies = row.strategies,
    shared_strategies = row.shared,
    inputs = row.takes_value and {} or { { type = stored, label = "x" } },
    params = row.takes_value and { { type = stored, label = "x" } } or {},
    output = stored,
    operand = stored,
    expr = "x",
    moves = row.family == "move",
    logarithm = row.logarithm,
  })
  return util.map(row.by_size and types.all or { type }, function(each)
    return each.size == type.size and { inputs = row.in_place and {} or { each }, output = each, default = true,
      family = shared, spelling = each.name, hides_params = true } or nil
  end)
end

-- The signatures that one item of `types` brings, or nil if the op does not take those types.
function builtin.signatures(op, inputs, output)
  if #inputs == 1 then
    inputs = inputs_for(op, inputs[1])
  end
  if op.engine == "map" then
    return map_signatures(op, inputs, output)
  elseif #inputs ~= 1 or op.type_mask >> inputs[1].id & 1 == 0 then
    return nil
  elseif op.engine == "reduce" then
    return reduce_signatures(op, inputs[1], output)
  end
  return (not output or output == inputs[1]) and structural_signatures(op, inputs[1]) or nil
end

return builtin

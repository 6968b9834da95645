-- The ops of the product, norm and attention engines, whose fused steps may read further tensors. Beside a family's
-- usual fields, each has:
--
--   op          the op's name
--   types       of its `input`, its `weight` if it has a second input, its `accumulator`, and its `result` before any
--               fused step
--   own_count   how many inputs are the op's own. The others go to its `epilogue`, after the result
--   prologue    a step on the first input as it is loaded, which reads those of the op's own after the second
--   own_params  in a fused family, a step that gives each of the op's own parameters
--   variations  by its number, "never" for an input that is known to be one value, and "by_column" for one row

local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local layer = { TYPES = { types.f16, types.bf16, types.f32 } }

local NO_PROLOGUE = util.set({ "product.vector", "product.window" })

local function new_family(fields, inputs)
  local family = util.merged(fields, { inputs = util.map(inputs, function(type) return { type = type } end) })
  if family.finished_by then
    family.partial_bytes = family.types.accumulator.size
    family.finish = util.merged(family, { strategies = { family.finished_by } })
  end
  return family
end

layer.fusion = { keeps_inputs = true }

-- The runtime's own rules know only the forms that can be called directly.
function layer.fusion.is_specialised(node)
  return node.signature.only_in_pipelines
end

function layer.fusion.family(signature, parts)
  local needs_f64 = false
  for _, step in ipairs(util.joined(util.joined(parts.own_params, { parts.store }), { parts.load })) do
    needs_f64 = needs_f64 or steps.uses_f64(step)
  end
  local plain = signature.family
  local loading = parts.load and { prologue = parts.load, own_count = plain.own_count + parts.loaded_count,
    strategies = util.filter(plain.strategies, function(name) return not NO_PROLOGUE[name] end) }
  return new_family(util.merged(plain, loading or {}, { name = parts.name, output = parts.output, params = parts.params,
    epilogue = parts.store, own_params = parts.own_params, variations = parts.variations, needs_f64 = needs_f64 }),
    parts.inputs)
end

-- Such as matmul_f16, or masked_attention_f16_bool: a later type is named only if it is not the first input's.
local function family_name(op, form)
  local words = { op.name, form.inputs[1].name }
  for _, type in ipairs(form.inputs) do
    if type ~= form.inputs[1] then
      table.insert(words, type.name)
    end
  end
  if form.result ~= form.inputs[1] then
    table.insert(words, "to_" .. form.result.name)
  end
  return table.concat(words, "_")
end

local function signature_of(op, form)
  local params = util.map(op.params or {}, function(param)
    return { type = types.f32, label = param.name, default = steps.default_bits(types.f32, param.default) }
  end)
  local family = new_family({
    name = family_name(op, form), op = op.name, own_count = #form.inputs, output = form.result,
    types = { input = form.inputs[1], weight = form.inputs[2], accumulator = form.accumulator, result = form.result },
    params = params, needs_f64 = false, strategies = op.strategies, finished_by = op.finished_by,
  }, form.inputs)
  return { inputs = form.inputs, output = form.result, default = not form.is_unrounded, text = form.text,
    family = family, only_in_pipelines = form.only_in_pipelines }
end

local function signatures(op, inputs, output)
  local wanted = util.names(inputs, ",")
  for _, form in ipairs(op.forms) do
    local has_inputs = wanted == form.text or wanted == util.names(form.inputs, ",")
    if has_inputs and (output == nil or output == form.result) then
      return { signature_of(op, form) }
    end
  end
  return nil
end

local function uniform(type, input_count)
  local inputs = {}
  for index = 1, input_count do
    inputs[index] = type
  end
  return { inputs = inputs, accumulator = types.f32, result = type, text = type.name }
end

-- The form that leaves a narrow result in its accumulator's type, or nil.
local function unrounded(form)
  if form.result == form.accumulator or form.result.class ~= "float" then
    return nil
  end
  return util.merged(form, { result = form.accumulator, is_unrounded = true, only_in_pipelines = true })
end

-- An op takes each of TYPES throughout, and sums in f32. `fields` has its `strategies`, and maybe:
--
--   mixed        further forms, each with the types of its `inputs`, its `accumulator` and its `result`. One may be
--                `only_in_pipelines`
--   is_only_mixed  it has no other forms
--   params       its f32 parameters, each with a `name` and a `default`
--   finished_by  the strategy that adds up a split sum
function layer.op(fields)
  local op = util.merged({ accepts = layer.TYPES, signatures = signatures, fusion = layer.fusion }, fields)
  local uniform_types = fields.is_only_mixed and {} or layer.TYPES
  op.forms = util.map(uniform_types, function(type) return uniform(type, op.input_count) end)
  op.most_inputs = op.input_count
  for _, form in ipairs(fields.mixed or {}) do
    assert(form.accumulator == types.f32 or form.accumulator == types.i32, "a layer sums in f32 or i32")
    table.insert(op.forms, form)
    op.most_inputs = math.max(op.most_inputs, #form.inputs)
    if not form.only_in_pipelines then
      op.mixed_signatures = op.mixed_signatures or {}
      table.insert(op.mixed_signatures, util.signature_text(form.inputs, form.result))
    end
  end
  op.first_types = util.filter(types.all, function(type)
    return util.first(op.forms, function(form) return form.inputs[1] == type end)
  end)
  op.forms = util.joined(op.forms, util.map(op.forms, unrounded))
  return op
end

-- Whether NVIDIA's tensor cores take a family's types.
function layer.fits_tensor_cores(family)
  local of = family.types
  local is_half = of.input == types.f16 or of.input == types.bf16
  return is_half and (of.weight == of.input or family.op == "matmul_nbits") and of.accumulator == types.f32
end

return layer

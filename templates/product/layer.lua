-- What the product, norm and attention engines share: ops on one float type whose fused steps may read further tensors.
-- Beside a family's usual fields, each has:
--
--   op          the op's name, and the `element` type of its result
--   own_count   how many inputs are the op's own. The others go to its `epilogue`, after the result
--   own_params  in a fused family, a step that gives each of the op's own parameters

local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local layer = { TYPES = { types.f16, types.bf16, types.f32 } }

local function new_family(fields, inputs)
  local family = util.merged(fields, { inputs = util.map(inputs, function(type) return { type = type } end) })
  family.partial_bytes = family.finished_by and types.f32.size
  family.finish = family.finished_by and util.merged(family, { strategies = { family.finished_by } })
  return family
end

local fusion = { keeps_inputs = true }
layer.fusion = fusion

function fusion.family(signature, parts)
  local needs_f64 = false
  for _, step in ipairs(util.joined(parts.own_params, { parts.store })) do
    needs_f64 = needs_f64 or steps.uses_f64(step)
  end
  return new_family(util.merged(signature.family, { name = parts.name, output = parts.output, params = parts.params,
    epilogue = parts.store, own_params = parts.own_params, needs_f64 = needs_f64 }), parts.inputs)
end

local function signatures(op, inputs, output)
  local type = inputs[1]
  local uniform = util.map({ table.unpack({ 1, 2, 3, 4 }, 1, op.input_count) }, function() return type end)
  inputs = #inputs == 1 and uniform or inputs
  local names = util.names(inputs, ",")
  local is_uniform = names == util.names(uniform, ",")
  if not util.find(op.accepts, type) or (output or type) ~= type
    or not is_uniform and not util.find(op.mixed_signatures or {}, names .. "->" .. type.name) then
    return nil
  end
  local params = util.map(op.params or {}, function(param)
    return { type = types.f32, label = param.name, default = steps.default_bits(types.f32, param.default) }
  end)
  return { { inputs = inputs, output = type, default = true, spelling = is_uniform and type.name or nil,
    family = new_family({ name = ("%s_%s%s"):format(op.name, type.name, is_uniform and "" or "_bool"), op = op.name,
      element = type, output = type, own_count = #inputs, params = params, needs_f64 = false,
      strategies = op.strategies, finished_by = op.finished_by }, inputs) } }
end

-- `fields` has the op's `strategies`, and maybe its f32 `params` and the strategy that it is `finished_by`.
function layer.op(fields)
  return util.merged({ accepts = layer.TYPES, signatures = signatures, fusion = fusion }, fields)
end

-- For a strategy's `suits`.
function layer.has_tensor_cores(family, profile)
  return profile.products == "tensor-cores" and family.element.size == 2
end

return layer

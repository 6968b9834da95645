-- The records of a bundle's index, with the field names of runtime/bundle/catalog.h.

local types = require("types")
local util = require("lib.util")

local SOURCE_TARGET = 1

local function packed(inputs)
  local bytes = 0
  for index, type in ipairs(inputs) do
    bytes = bytes | type.id << 8 * (index - 1)
  end
  return bytes
end

local function signature_record(signature, params)
  local family = signature.family
  local record = {
    op = signature.op.name, inputs = packed(signature.inputs), output = signature.output.id,
    is_default = signature.default, family = family.name, finish = family.finish and family.finish.name,
    declaration = signature.declaration, partial_bytes = family.partial_bytes,
    first_param = #params,
  }
  for _, param in ipairs(signature.hides_params and {} or family.params) do
    params[#params + 1] = { name = param.label, type = param.type.id, has_default = param.default ~= nil,
      default_bits = param.default }
  end
  record.param_count = #params - record.first_param
  return record
end

local function add_unbuilt_signatures(records, request, name)
  for _, type_text in ipairs(request.ops[name].mixed_signatures or {}) do
    local inputs = {}
    for type in type_text:gmatch("(%w+)[,-]") do
      inputs[#inputs + 1] = types[type]
    end
    if not request.signatures[name .. " " .. type_text] then
      table.insert(records, { op = name, inputs = packed(inputs), output = types[type_text:match("%w+$")].id,
        is_default = inputs[1] ~= inputs[#inputs] })
    end
  end
end

-- Every built-in op is listed, and so is each mixed-type signature, with or without kernels. That
-- lets the runtime tell a call that needs a manifest line from one that nothing can serve.
return function(request, targets)
  local result = { ops = {}, signatures = {}, params = {}, targets = {}, keys = {} }
  for _, name in ipairs(util.sorted_keys(request.ops)) do
    if not request.pipelines[name] then
      table.insert(result.ops, request.ops[name])
      add_unbuilt_signatures(result.signatures, request, name)
    end
  end
  for _, key in ipairs(util.sorted_keys(request.signatures)) do
    table.insert(result.signatures, signature_record(request.signatures[key], result.params))
  end
  for number, target in ipairs(targets) do
    result.targets[number] = { kind = SOURCE_TARGET, profile = target.name }
    for _, key in ipairs(util.sorted_keys(target.match)) do
      table.insert(result.keys, { target = number - 1, name = key == "device" and "device_name" or key,
        value = target.match[key] })
    end
  end
  return result
end

-- A family is one op on one set of types: what a template is specialised on. It has a kernel for
-- each strategy that the manifest asks for.

local types = require("types")
local util = require("util")

local family = {}

family.map_strategies = { "map.general", "map.flat", "map.rows", "map.pixels", "map.planar" }
family.reduce_strategies = { "reduce.general", "reduce.rows", "reduce.columns", "reduce.short" }

function family.types_of(operands)
  return util.map(operands, function(operand)
    return operand.type
  end)
end

-- Completes a family. `inputs` and `params` hold a `type` and the `label` that expressions use.
function family.new(fields)
  local parameters, arguments = {}, {}
  local function add(declaration, argument)
    parameters[#parameters + 1], arguments[#arguments + 1] = "const " .. declaration, argument
  end

  local result = util.merged({ params = {} }, fields)
  local output = result.output or result.reduction.total
  result.needs_f64 = output == types.f64
  for index, input in ipairs(result.inputs) do
    input.name = "in" .. index
    result.needs_f64 = result.needs_f64 or input.type == types.f64
    if input.type.code then
      add("kiln_quant " .. input.name .. "_quant", input.name .. "_info.quant")
    end
  end
  if output.code then
    add("kiln_quant out_quant", "out_info.quant")
  end
  for index, param in ipairs(result.params) do
    param.name = "param" .. index
    result.needs_f64 = result.needs_f64 or param.type == types.f64
    add(param.type.storage .. " " .. param.name, param.name)
  end
  if result.scaled then
    add("kiln_scale scale", "job.scale")
  end
  result.extra_parameters, result.extra_arguments = table.concat(parameters, ", "), table.concat(arguments, ", ")
  return result
end

-- The bits of a parameter's default, as the kernel takes them. Infinity means an end of the range.
function family.default_bits(type, value)
  if type.class == "float" then
    return (string.unpack(type.size == 4 and "<I4" or "<i8", string.pack(type.size == 4 and "<f" or "<d", value)))
  end
  local top = 1 << (type.size * 8 - 1)
  if value == math.huge then
    return type.signed and top - 1 or 2 * top - 1
  elseif value == -math.huge then
    return type.signed and top or 0
  end
  return value
end

return family

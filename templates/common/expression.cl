% local function c_type(type) return type == types.c64 and "float2" or type.compute.storage end
% local parameters = {}
% for _, input in ipairs(family.inputs) do parameters[#parameters + 1] = "const " .. c_type(input.type) .. " " .. input.label end
% for _, param in ipairs(family.params) do parameters[#parameters + 1] = "const " .. c_type(param.type) .. " " .. param.label end
% local value, real = "(" .. family.expr .. ")", family.needs_f64 and types.f64 or types.f32
% if result == types.c64 then
%   value = "as_ulong((float2)" .. value .. ")"
% elseif result == types.bool then
%   value = value .. " != 0"
% elseif result.class == "integer" then
%   local saturated = cast("(" .. real.storage .. ")" .. value, real, result, 1)
%   value = ("IS_FLOAT%s ? %s : (%s)%s"):format(value, saturated, result.storage, value)
% end
% origin(family.origin)
INLINE ${result.storage} ${name}(${table.concat(parameters, ", ")})
{
% origin(family.expr_origin)
    return ${value};
}

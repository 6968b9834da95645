% local function c_type(type) return type == types.c64 and "float2" or type.compute.storage end
% local parameters = {}
% for _, input in ipairs(family.inputs) do parameters[#parameters + 1] = "const " .. c_type(input.type) .. " " .. input.label end
% for _, param in ipairs(family.params) do parameters[#parameters + 1] = "const " .. c_type(param.type) .. " " .. param.label end
% local value, real = "(" .. family.expr .. ")", family.needs_f64 and types.f64 or types.f32
% local rule, check = family.reduction and family.reduction.rule, ""
% if result == types.c64 then
%   value = "as_ulong((float2)" .. value .. ")"
% elseif result == types.bool then
%   value = value .. " != 0"
% elseif result.class == "integer" and rule == "index" then
// An integer that sorts as the float does. A NaN beats every number.
INLINE long rank_of_float(const float value)
{
    const int magnitude = as_int(value) & INT_MAX;
    return isnan(value) ? LONG_${family.reduction.bound == "min" and "MAX" or "MIN"} : as_int(value) < 0 ? -magnitude : magnitude;
}

// An integer that sorts as the value does, whatever its type.
#define RANK(value) (IS_FLOAT(value) ? rank_of_float(value) : (long)(value) ^ ((1 ? -1 : (value)) > 0 ? LONG_MIN : 0))

%   value = "RANK" .. value
% elseif result.class == "integer" and rule and rule ~= "extreme" then
%   -- Fails to compile for a float, which gen/cli/mistake.c explains.
%   check = ("typedef char expression_is_integer[sizeof(%s + 0L) == 4 || sizeof(%s + 0.0f) == 8 ? -1 : 1]; "):format(value, value)
%   value = (family.reduction.term or "x"):gsub("x", { x = value })
% elseif result.class == "integer" then
%   local saturated = cast("(" .. real.storage .. ")" .. value, real, result, 1)
%   value = ("IS_FLOAT%s ? %s : (%s)%s"):format(value, saturated, result.storage, value)
% end
% origin(family.origin)
INLINE ${result.storage} ${name}(${table.concat(parameters, ", ")})
{
% origin(family.expr_origin)
    ${check}return ${value};
}

% local reduction = family.reduction
% local operand, parameters = reduction.operand, {}
% for _, input in ipairs(family.inputs) do parameters[#parameters + 1] = "const " .. vector(input.type, lanes) .. " " .. input.name end
INLINE ${vector(reduction.lane, lanes)} ${name}(${commas(table.concat(parameters, ", "), family.extra_parameters)})
{
% if family.scalar then
    % include("common/decode_inputs.cl")
    const ${vector(operand, lanes)} x = ${convert(each_lane(family, reduction.element, lanes), reduction.element, operand, lanes)};
% elseif reduction.exact_codes then
    const ${vector(operand, lanes)} x = ${convert(convert("in1", nil, types.i32, lanes) .. " - in1_quant.zero_point", types.i32, operand, lanes)};
% else
%   local type = family.inputs[1].type
    const ${vector(operand, lanes)} x = ${convert(decode("in1", type, lanes, "in1_quant"), type.compute, operand, lanes)};
% end
% if reduction.rule == "truth" then
    return ${convert((reduction.expr:gsub("0", "(" .. vector(operand, lanes) .. ")0")), nil, reduction.lane, lanes)} & (uchar)1;
% else
    return ${operand.class == "float" and reduction.expr or convert(reduction.expr, nil, reduction.lane, lanes)};
% end
}

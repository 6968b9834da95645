% local output = family.output
% local parameters = {}
% for _, input in ipairs(family.inputs) do parameters[#parameters + 1] = "const " .. vector(input.type, lanes) .. " " .. input.name end
INLINE ${vector(output, lanes)} ${name}(${commas(table.concat(parameters, ", "), family.extra_parameters)})
{
% if family.body then
    % include(family.body)
% elseif family.scalar then
    % include("common/decode_inputs.cl")
%   local result = output == types.bool and output or output.compute
    const ${vector(result, lanes)} result = ${each_lane(family, result, lanes)};
    return ${result == output and "result" or encode("result", result, output, lanes, "out_quant")};
% else
%   local computed = family.operand
%   for _, input in ipairs(family.inputs) do
    const ${vector(computed, lanes)} ${input.label} = ${convert(decode(input.name, input.type, lanes, input.name .. "_quant"), input.type.compute, computed, lanes)};
%   end
%   for _, param in ipairs(family.params) do
    const ${vector(param.type, lanes)} ${param.label} = ${param.name};
%   end
%   local expr = family.expr:gsub("%$T", vector(computed, lanes))
%   if family.compares then
    return ${convert(expr, nil, output, lanes)} & (uchar)1;
%   else
    const ${vector(computed, lanes)} result = ${computed.class == "integer" and convert(expr, nil, computed, lanes) or expr};
    return ${encode("result", computed, output, lanes, "out_quant")};
%   end
% end
}

% -- The body of a step whose expression is valid for vectors.
% takes(step, lanes)
% local computed, V = step.operand, vector(step.operand, lanes)
% local expr = step.function_of and use(("%s_of_%s"):format(step.name, V), step.function_of,
%   { lanes = lanes, op = step.name }) .. "(x)" or step.expr:gsub("%$T", V)
% for index, input in ipairs(step.inputs) do
%   local value = decode("in" .. index, input.type, lanes, ("in%d_quant"):format(index))
const ${V} ${input.label} = ${convert(value, input.type.compute, computed, lanes)};
% end
% for index, param in ipairs(step.params) do
const ${vector(param.type, lanes)} ${param.label} = param${index};
% end
% if step.compares then
return ${convert(expr, nil, step.output, lanes)} & (uchar)1;
% else
const ${V} result = ${computed.class == "integer" and convert(expr, nil, computed, lanes) or expr};
return ${encode("result", computed, step.output, lanes, "out_quant")};
% end

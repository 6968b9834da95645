% -- The body of the step that turns an element into what a reduction adds for it.
% takes(step, lanes)
% local reduction, type = step.reduction, step.inputs[1].type
% local operand = reduction.operand
% local expr = reduction.expr:gsub("%$T", vector(operand, lanes))
% if reduction.is_exact_quantised then
%   local centred = convert("in1", nil, types.i32, lanes) .. " - in1_quant.zero_point"
const ${vector(operand, lanes)} x = ${convert(centred, types.i32, operand, lanes)};
% else
const ${vector(operand, lanes)} x = ${convert(decode("in1", type, lanes, "in1_quant"), type.compute, operand, lanes)};
% end
% if reduction.rule == "truth" then
return ${convert(expr, nil, reduction.lane, lanes)} & (uchar)1;
% elseif reduction.is_wide then
return (ulong2)(x, ${reduction.signed and "x >> 63" or 0});
% else
return ${operand.class == "float" and expr or convert(expr, nil, reduction.lane, lanes)};
% end

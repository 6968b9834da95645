% -- The body of a step whose expression is valid only for scalars, and so is called for each lane.
% takes(step, lanes)
% local result = step.output == types.bool and step.output or step.output.compute
% local expression = use("expression_" .. step_name(step), "lib/steps/expression.cl", { step = step, result = result })
% local function call(l)
%   local inputs = each(#step.inputs, function(index)
%     local value = lane("value" .. index + 1, l, lanes)
%     return step.inputs[index + 1].type == types.c64 and ("as_float2(%s)"):format(value) or value
%   end)
%   local params = each(#step.params, function(index) return "param" .. index + 1 end)
%   return ("%s(%s)"):format(expression, commas(inputs, params))
% end
% for index, input in ipairs(step.inputs) do
%   local value = decode("in" .. index, input.type, lanes, ("in%d_quant"):format(index))
const ${vector(input.type.compute, lanes)} value${index} = ${value};
% end
const ${vector(result, lanes)} result = ${build(result, lanes, call)};
return ${result == step.output and "result" or encode("result", result, step.output, lanes, "out_quant")};

% -- The body of a fused step: each link applies a step to inputs, numbers or the results of earlier links.
% takes(step, lanes)
% local function format_operand(operand)
%   local scalar = operand.literal or operand.param and "param" .. operand.param
%   if scalar then
%     return lanes > 1 and ("(%s)%s"):format(vector(operand.type, lanes), scalar) or scalar
%   end
%   return operand.input and "in" .. operand.input or "step" .. operand.link
% end
% for index, link in ipairs(step.links) do
%   local values = each(#link.operands, function(at) return format_operand(link.operands[at + 1]) end)
const ${vector(link.step.output, lanes)} step${index} = ${apply_in_graph(link, lanes, values)};
% end
% if step.result then
return ${format_operand(step.result)};
% elseif #step.links > 0 then
return step${#step.links};
% else
return in1;
% end

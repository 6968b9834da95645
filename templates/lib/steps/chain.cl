% -- The body of a chain: one step on the result of another.
% takes(step, lanes)
% local first, second = step.first, step.second
% local function inputs_after(skipped, count)
%   return each(count, function(index) return "in" .. skipped + index + 1 end)
% end
% local others = inputs_after(#first.inputs, #second.inputs - 1)
const ${vector(first.output, lanes)} between = ${apply_link(first, lanes, inputs_after(0, #first.inputs), 0, 0)};
return ${apply_link(second, lanes, commas("between", others), #first.inputs - 1, #first.params)};

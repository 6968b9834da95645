% -- A step's function, on vectors of stored values named in1, in2 and so on.
% takes(name, step, lanes, extras, on_cpu)
% local parameters = {}
% for index, input in ipairs(step.inputs) do
%   parameters[#parameters + 1] = ("const %s in%d"):format(vector(input.type, lanes), index)
% end
% for _, extra in ipairs(extras) do
%   parameters[#parameters + 1] = ("const %s %s"):format(extra.type, extra.name)
% end
INLINE ${vector(step.output, lanes)} ${name}(${table.concat(parameters, ", ")})
{
    % include(step.body, { step = step, lanes = lanes, on_cpu = on_cpu })
}

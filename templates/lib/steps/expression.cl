% -- A scalar step's expression, as a function that gives the type `result`.
% takes(name, step, result)
% local parameters, renamed, real = {}, {}, result == types.f64 and result or types.f32
% for _, operands in ipairs({ step.inputs, step.params }) do
%   for _, operand in ipairs(operands) do
%     local storage = operand.type == types.c64 and "float2" or operand.type.compute.storage
%     renamed[operand.label] = operand.label .. "_"
%     parameters[#parameters + 1] = ("const %s %s"):format(storage, renamed[operand.label])
%     real = operand.type == types.f64 and types.f64 or real
%   end
% end
% local function formatted(text)
%   return format_expression(text, real, function(word) return renamed[word] end)
% end
% origin(step.origin)
INLINE ${result.storage} ${name}(${table.concat(parameters, ", ")})
{
% for _, let in ipairs(step.lets or {}) do
%   origin(let.origin)
    const ${let.storage} ${let.label}_ = (${formatted(let.expr)});
%   renamed[let.label] = let.label .. "_"
% end
% local value = "(" .. formatted(step.expr) .. ")"
% if step.check then
%   origin(step.expr_origin)
    ${step.check(value)};
% end
% origin(step.expr_origin)
    return ${step.convert and step.convert(use, value) or to_result(value, real, result, step)};
}

% -- A scalar step's expression, as a function that gives the type `result`. Only the compiler knows the
% -- expression's own type, so the conversion has to suit any.
% takes(name, step, result)
% local parameters, real = {}, result == types.f64 and result or types.f32
% -- Each name gets a mark, since a user's may also be a macro or a type of OpenCL C.
% local renamed = {}
% for _, operands in ipairs({ step.inputs, step.params }) do
%   for _, operand in ipairs(operands) do
%     local storage = operand.type == types.c64 and "float2" or operand.type.compute.storage
%     renamed[operand.label] = operand.label .. "_"
%     parameters[#parameters + 1] = ("const %s %s"):format(storage, renamed[operand.label])
%     real = operand.type == types.f64 and types.f64 or real
%   end
% end
% if step.expr:find("%f[%w_]tanh *%(") and not renamed.tanh then
%   renamed.tanh = use("saturating_tanh", "lib/steps/tanh.cl",
%     { has_f64 = real == types.f64 or step.expr:find("double") ~= nil })
% end
% local value = "(" .. step.expr:gsub("(%.? *)([%w_]+)", function(dot, word)
%   return not dot:find(".", 1, true) and renamed[word] and dot .. renamed[word]
% end) .. ")"
% local converted = value
% if step.convert then
%   converted = step.convert(use, value)
% elseif result == types.c64 then
%   converted = ("as_ulong((float2)%s)"):format(value)
% elseif result == types.bool then
%   converted = value .. " != 0"
% elseif result.class == "integer" then
%   local saturated = cast(("(%s)%s"):format(real.storage, value), real, result, 1)
%   converted = ("IS_FLOAT%s ? %s : (%s)%s"):format(value, saturated, result.storage, value)
% end
% origin(step.origin)
INLINE ${result.storage} ${name}(${table.concat(parameters, ", ")})
{
% if step.check then
%   origin(step.expr_origin)
    ${step.check(value)};
% end
% origin(step.expr_origin)
    return ${converted};
}

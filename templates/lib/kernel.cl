% -- A kernel's function. It moves each typed pointer to its operand's first element before `body` runs.
% -- Declares the arguments: job; NAME and NAME_info for each operand; param1 and so on.
% takes(name, job, operands, params, body)
KERNEL ${name}(const ${job} job,
% for index, operand in ipairs(operands) do
%   local pointer = ("global %s%s *%s%s"):format(index > 1 and not operand.is_written and "const " or "",
%     operand.storage, operand.is_apart and "restrict " or "", operand)
    ${pointer}, const kiln_operand ${operand}_info${index == #operands and #params == 0 and ")" or ","}
% end
% for index, param in ipairs(params) do
    const ${param.type.storage} param${index}${index == #params and ")" or ","}
% end
{
% for _, operand in ipairs(operands) do
%   if not operand.is_untyped then
    ${operand} += ${operand}_info.base;
%   end
% end
% body()
}

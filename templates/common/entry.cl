% -- Opens a kernel, and moves each typed pointer to its operand's first element.
KERNEL ${kernel.name}(const ${job} job,
% for index, operand in ipairs(operands) do
%   local last = index == #operands and #family.params == 0
    global ${index > 1 and "const " or ""}${operand.type and operand.type.storage or "uchar"} *${operand.name}, const kiln_operand ${operand.name}_info${last and ")" or ","}
% end
% for index, param in ipairs(family.params) do
    const ${param.type.storage} ${param.name}${index == #family.params and ")" or ","}
% end
{
% for _, operand in ipairs(operands) do
% if operand.type then
    ${operand.name} += ${operand.name}_info.base;
% end
% end

// What every stage may read. Each operand's pointer is to the present item of the batch.
% takes(operands, family)
typedef struct {
    % include("lib/first_member.cl", { unused = "long" })
% for _, operand in ipairs(operands) do
    global ${operand.is_written and "" or "const "}${operand.storage} *${operand};
%   for axis = 0, #operand.form.extents - 1 do
    ${offset_type} ${operand}_stride${axis};
%   end
% end
% for number = 0, family.size_count - 1 do
    long size${number};
% end
% for index, param in ipairs(family.params) do
    ${param.type.storage} param${index};
% end
% if lined then
    const ${lined.type.storage} *line;
    global const ${operands[1].storage} *line_target;
% elseif batched then
    const ${use("simd_batch", "index/simd_batch_type.cl", { stage = batched })} *batch;
% end
    int line_start;
    bool in_margin; // The compiler knows it, and drops what a margin does not need.
} scope;

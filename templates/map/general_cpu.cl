// Any layout, one element at a time. A work-item takes one long run, and finds its place again at each row.
% takes(step, operands, inputs, run)
% kernel(function()
    const uint first = group_number() * ${run};
    const uint end = min(job.walk.count, first + ${run});
    for (uint i = first; i < end;) {
        % locate(job_walk(8), operands, "i", "_at")
        const uint row_end = min(end, (divide(i, job.walk.period[1]) + 1) * job.row_length);
#pragma clang loop vectorize(disable) unroll(disable)
        for (; i < row_end; i++) {
            out[out_at] = ${apply(step, 1, listed(inputs, "@[@_at]"))};
%   for _, operand in ipairs(operands) do
            ${operand}_at += (uint)${operand}_info.delta[0];
%   end
        }
    }
% end)

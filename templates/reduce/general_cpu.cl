// Any layout, one element at a time, finding each row once.
% takes(family, step, inputs)
% local reduction, _, reduced = family.reduction, walks(8)
% local totals = accumulator(reduction.total, 1)
% local term = convert(apply(step, 1, listed(inputs, "@[@_kept + @_at]")), reduction.lane, reduction.total, 1)
% kernel(function()
    % each_task(8, function()
        ${totals}_sum sum = ${empty_sum(totals, "begin")};
        for (uint r = begin; r < end;) {
            % locate(reduced, inputs, "r", "_at")
            const uint row_end = min(end, (divide(r, job.by_row_length) + 1) * job.row_length);
#pragma clang loop vectorize(disable) unroll(disable)
            for (; r < row_end; r++) {
                ${add_one(totals, "&sum", term, "r")};
%     for _, input in ipairs(inputs) do
                ${input}_at += ${input}_info.delta[KILN_REDUCED_SLOT];
%     end
            }
        }
        const ${totals}_result result = ${totals}_settle(sum);
    % end)
% end)

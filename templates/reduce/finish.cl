// The second stage: combines each output's partial results.
% takes(family, inputs, unroll)
% local reduction, _, reduced = family.reduction, walks(8)
% local totals, indexed = accumulator(reduction.total, 1), reduction.rule == "index"
% kernel(function()
%   if indexed then
    global const ulong *const words = (global const ulong *)(in1 - in1_info.base);
    global const ulong *const indices = words + (job.results.index_offset + in1_info.base);
%   end
    % each_task(8, function()
        ${totals}_sum sum = ${empty_sum(totals, "ULONG_MAX")};
#pragma unroll ${unroll}
        for (uint r = begin + member; r < end; r += team) {
            % locate(reduced, inputs, "r", "_at")
            in1_at += in1_kept;
%     if indexed then
            const ${totals}_result partial = {in1[in1_at], indices[in1_at]};
            sum.result = ${totals}_merge(sum.result, partial);
%     else
            ${totals}_add(&sum, in1[in1_at]);
%     end
%     if reduction.adds and reduction.total.class == "float" then
            // This chain has no bound on its length, so its error must not build up either.
            const ${reduction.total.storage} settled = ${totals}_settle(sum).value;
            sum.error -= settled - sum.result.value;
            sum.result.value = settled;
%     end
        }
        ${totals}_result result = ${totals}_settle(sum);
    % end)
% end)

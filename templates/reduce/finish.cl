% local totals = accumulator(family, family.reduction.total, 1)
% local indexed = family.reduction.rule == "index"
// The second stage: combines each output's partial results.
% include("common/entry.cl", { job = "kiln_reduce_job" })
% if indexed then
    global const ulong *const indices = (global const ulong *)(in1 - in1_info.base) + job.index_offset + in1_info.base;
% end
    % include("reduce/task.cl", { totals = totals, levels = 7 })
        ${totals}_sum sum = ${totals}_start(ULONG_MAX);
${serial and "#pragma nounroll" or "#pragma unroll 4"}
        for (uint r = begin + member; r < end; r += team) {
            % include("common/locate.cl", { operands = inputs, index = "r", to = "_at", walk = "reduced", levels = 7, declare = true })
            in1_at += in1_kept;
% if indexed then
            const ${totals}_result partial = {in1[in1_at], indices[in1_at]};
            sum.result = ${totals}_merge(sum.result, partial);
% else
            ${totals}_add(&sum, in1[in1_at], r);
%   if family.reduction.adds and family.reduction.total.class == "float" then
            // This chain has no bound on its length, so its error must not build up either.
            const ${family.reduction.total.storage} settled = ${totals}_settle(sum).value;
            sum.error -= settled - sum.result.value;
            sum.result.value = settled;
%   end
% end
        }
        ${totals}_result result = ${totals}_settle(sum);
    % include("reduce/team.cl", { totals = totals })
}

// The second pass: combines each output's partial results.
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
#pragma nounroll
        for (uint first = begin + member; first < end; first += threads * ${unroll}) {
%     for u = 0, unroll - 1 do
            const uint r${u} = min(${plus("first", u, "threads")}, end - 1);
            % locate(reduced, inputs, "r" .. u, "_at" .. u)
%     end
%     for u = 0, unroll - 1 do
%       local at = "in1_kept + in1_at" .. u
            const ${totals}_result partial${u} =
                ${totals}_of(in1[${at}]${indexed and ", indices[" .. at .. "]" or ""});
%     end
%     for u = 0, unroll - 1 do
            if (${plus("first", u, "threads")} < end) {
%       if indexed then
                sum.result = ${totals}_merge(sum.result, partial${u});
%       else
                ${totals}_add(&sum, partial${u}.value);
%       end
            }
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

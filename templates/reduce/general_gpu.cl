// Any layout, one element at a time. A thread group's members take turns, each with ${unroll} loads in flight.
% takes(family, step, inputs, unroll)
% local reduction, _, reduced = family.reduction, walks(8)
% local totals, T = accumulator(reduction.total, 1), reduction.total.storage
% kernel(function()
    % each_task(8, function()
        ${totals}_sum sum = ${empty_sum(totals, "begin")};
        for (uint r = begin + member; r < end; r += threads * ${unroll}) {
%     for u = 0, unroll - 1 do
%       local index = plus("r", u, "threads")
            const uint r${u} = ${u == 0 and index or ("%s < end ? %s : r"):format(index, index)};
            % locate(reduced, inputs, "r" .. u, "_at" .. u)
%     end
%     for u = 0, unroll - 1 do
%       local term = apply(step, 1, listed(inputs, "@[@_kept + @_at" .. u .. "]"))
            const ${T} loaded${u} = ${convert(term, reduction.lane, reduction.total, 1)};
            const ${T} x${u} = ${plus("r", u, "threads")} < end ? loaded${u} : ${totals}_identity();
%     end
            % add_several(totals, "&sum", unroll, function(u) return "r" .. u end)
        }
        ${totals}_result result = ${totals}_settle(sum);
    % end)
% end)

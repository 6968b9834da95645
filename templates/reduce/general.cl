% local reduction, unroll = family.reduction, profile.unroll
% local totals = accumulator(family, reduction.total, 1)
% local function element(at) return convert(apply(family, 1, listed(inputs, "@[@_kept + @" .. at .. "]")), reduction.lane, reduction.total, 1) end
% local function locate(index, to) return { operands = inputs, index = index, to = to, walk = "reduced", levels = 7, declare = true } end
// Any layout, one element at a time.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    % include("reduce/task.cl", { totals = totals, levels = 7 })
        ${totals}_sum sum = ${totals}_start(begin);
        uint r = begin + member;
% if serial then
        while (r < end) {
            % include("common/locate.cl", locate("r", "_at"))
            const uint row_end = min(end, (divide(r, job.by_row) + 1) * job.inner);
#pragma clang loop vectorize(disable) unroll(disable)
            for (; r < row_end; r++) {
                ${totals}_add(&sum, ${element("_at")}, r);
%   for _, input in ipairs(inputs) do
                ${input.name}_at += ${input.name}_info.delta[7];
%   end
            }
        }
% else
        for (; r < end; r += team * ${unroll}) {
%   for u = 0, unroll - 1 do
            const uint r${u} = r + team * ${u} < end ? r + team * ${u} : r;
            % include("common/locate.cl", locate("r" .. u, "_at" .. u))
%   end
%   for u = 0, unroll - 1 do
            const ${reduction.total.storage} loaded${u} = ${element("_at" .. u)};
            const ${reduction.total.storage} x${u} = r + team * ${u} < end ? loaded${u} : ${totals}_identity();
%   end
            % include("reduce/add_several.cl", { sums = totals, sum = "&sum", count = unroll, index = function(u) return "r" .. u end })
        }
% end
        ${totals}_result result = ${totals}_settle(sum);
    % include("reduce/team.cl", { totals = totals })
}

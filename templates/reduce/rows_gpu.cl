// The innermost axis is reduced and holds at least a vector. Lanes and a thread group's members share an output, and
// each member has ${unroll} aligned loads in flight. A thread group that is too wide for one row splits into parts,
// with rows of their own.
% takes(family, step, inputs, lanes, unroll)
% local reduction = family.reduction
% local sums, numbers = accumulator(reduction.lane, lanes), lane_numbers(types.u32, lanes)
% local function place(u) return plus("column", u * lanes, "row_threads") end
% local function add_masked(bound)
%   include("reduce/add_masked.cl", { reduction = reduction, step = step, inputs = inputs, bound = bound })
% end
% -- With the strides' tests first, NVIDIA's compiler makes a kernel a tenth faster.
% local contiguous = #inputs > 1 and listed(inputs, "@_info.delta[KILN_REDUCED_SLOT] == 1 && ", "") or ""
% local is_plain = contiguous .. each(#inputs, function(index)
%   return ("%s(%s_row + column)"):format(inputs[index + 1]:memory("is_aligned"), inputs[index + 1])
% end, " && ")
% kernel(function()
    % each_task(limits.KILN_FAST_RANK, function()
        const uint fitting = max(job.row_length / ${unroll * lanes}, min(job.row_length / ${lanes}, 8u));
        const uint log2_row_threads = min(job.log2_threads, 31 - clz(fitting)), row_threads = 1 << log2_row_threads;
        const uint share = (divide(job.chunk - 1, job.by_row_length) >> (job.log2_threads - log2_row_threads)) + 1;
        const uint row_member = member & (row_threads - 1);
        const uint own_begin = begin + (member >> log2_row_threads) * share * job.row_length;
        const uint own_end = min(end, own_begin + share * job.row_length);
        ${sums}_sum sum = ${empty_sum(sums, "begin - " .. numbers)};
#pragma nounroll
        for (uint r = own_begin; r < own_end;) {
            % include("reduce/row_start.cl", { inputs = inputs, stop = "own_end" })
            const uint aligned = min(high, column + ${inputs[1]:memory("to_boundary")}(in1_row + column));
            if (row_member == 0 && aligned > column) {
                % add_masked("aligned")
            }
            column = aligned + row_member * ${lanes};
            const bool plain = ${is_plain};
#pragma nounroll
            for (; plain && ${place(unroll - 1)} + ${lanes} <= high; column += row_threads * ${unroll * lanes}) {
%     for u = 0, unroll - 1 do
%       for _, input in ipairs(inputs) do
                const ${input.vector} ${input}_${u} = ${input:load_aligned("@_row + " .. place(u))};
%       end
%     end
%     for u = 0, unroll - 1 do
                const ${vector(reduction.lane, lanes)} x${u} = ${apply(step, lanes, listed(inputs, "@_" .. u))};
%     end
                % add_several(sums, "&sum", unroll, function(u) return "row_start + " .. place(u) end)
            }
#pragma nounroll
            for (; column < high; column += row_threads * ${lanes}) {
                % add_masked("high")
            }
        }

        ${sums}_result lanes${lanes} = ${sums}_settle(sum);
%     if reduction.rule == "index" then
        lanes${lanes}.index += ${numbers};
%     end
        % include("reduce/across_lanes.cl", { reduction = reduction, lanes = lanes })
    % end)
% end)

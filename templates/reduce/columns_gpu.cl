// The innermost axis is kept and holds at least a vector, so each lane owns an output. A thread group's members take
// turns at the rows. A row's last vector is moved back to fit, and some outputs are then written twice with the same
// bits.
% takes(family, step, operands, inputs, lanes, unroll, variant)
% local reduction, kept, reduced = family.reduction, walks(limits.KILN_FAST_RANK)
% local sums, first, pointer = accumulator(reduction.lane, lanes), inputs[1], "in1 + in1_columns + in1_at#"
% local function load_each(value)
%   for u = 0, unroll - 1 do
                packed${u} = ${(value:gsub("#", u))};
%   end
% end
% -- One test covers all the loads, so that they are in flight together.
% local function load_first_input()
            ${first.carrier} ${each(unroll, "packed#")};
            if (${each(unroll, ("%s(%s)"):format(first:memory("is_aligned"), pointer), " && ")}) {
                % load_each(("*(global const %s *)(%s)"):format(first.carrier, pointer))
%   if first.size < 4 then
%     local roomy = "in1_columns + in1_at# >= job.lowest + 4 && in1_columns + in1_at# <= job.highest - " .. lanes + 4
            } else if (${each(unroll, roomy, " && ")}) {
                % load_each(("as_%s(%s(%s))"):format(first.carrier, first:memory("load_loosely"), pointer))
%   end
            } else {
                % load_each(first:pack(("vload%d(0, %s)"):format(lanes, pointer)))
            }
%   for u = 0, unroll - 1 do
            const ${first.vector} in1_${u} = ${first:unpack("packed" .. u)};
%   end
% end
%
% kernel(function()
    local ${sums}_result shared[(GROUP + 1) / 2];
    // PoCL 7 miscompiles a return before a barrier.
    const bool is_spare = group_number() >= job.tasks;
    const uint split = divide(group_number(), job.by_tiles), tile = group_number() - split * job.tiles;
    const uint begin = split * job.chunk, end = is_spare ? 0 : min(job.length, begin + job.chunk);
    const uint threads = 1 << job.log2_threads, width = GROUP >> job.log2_threads;
    const uint member = item_number() * threads / GROUP;
    const uint vector = tile * width + (item_number() & (width - 1));
    const bool has_outputs = !is_spare && vector < job.vectors;
    ${sums}_sum sum = ${empty_sum(sums, "begin")};
    uint column;
    long ${listed(operands, "@_columns")};
    if (has_outputs) {
        const uint row = divide(vector, job.by_row_vectors);
        column = min((vector - row * job.row_vectors) * ${lanes}, job.row_length - ${lanes});
        const uint output = row * job.row_length + column;
        % relocate(kept, operands, "output", "_columns")
    }

    uint r = begin + member;
#pragma nounroll
    for (; ${plus("r", unroll - 1, "threads")} < end; r += threads * ${unroll}) {
%   for u = 0, unroll - 1 do
        const uint r${u} = ${plus("r", u, "threads")};
        % locate(reduced, inputs, "r" .. u, "_at" .. u)
%   end
        if (has_outputs) {
%   if not variant then
            % load_first_input()
%   end
%   for u = 0, unroll - 1 do
%     for index = variant and 1 or 2, #inputs do
%       local input = inputs[index]
            const ${input.vector} ${input}_${u} = ${load_columns(input, "@ + @_columns + @_at" .. u)};
%     end
            const ${vector(reduction.lane, lanes)} x${u} = ${apply(step, lanes, listed(inputs, "@_" .. u))};
%   end
            % add_several(sums, "&sum", unroll, function(u) return "r" .. u end)
        }
    }
#pragma nounroll
    for (; r < end; r += threads) {
        % locate(reduced, inputs, "r", "_at")
        if (has_outputs) {
%   for _, input in ipairs(inputs) do
            const ${input.vector} ${input}_lanes = ${load_columns(input, "@ + @_columns + @_at")};
%   end
            ${add_one(sums, "&sum", apply(step, lanes, listed(inputs, "@_lanes")), "r")};
        }
    }

    ${sums}_result result = ${sums}_settle(sum);
    for (uint items = threads * width / 2; items >= width; items /= 2) {
        if (item_number() >= items && item_number() < 2 * items) {
            shared[item_number() - items] = result;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item_number() < items) {
            result = ${sums}_merge(result, shared[item_number()]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (has_outputs && member == 0) {
        % include("reduce/column_result.cl",
        %   { reduction = reduction, lanes = lanes, column = "column", offset = "out_columns" })
    }
% end)

// Each output's few elements lie in a small dense block. A work-group copies many blocks to local memory in whole
// vectors, and then each work-item reduces outputs of its own from there.
% takes(family, step, inputs, lanes, tile)
% assert(#inputs == 1 and tile % lanes == 0)
% local reduction, input, kept, reduced = family.reduction, inputs[1], walks(limits.KILN_FAST_RANK)
% local sums = accumulator(reduction.lane, 1)
% kernel(function()
    local ${input.vector} tile[${tile // lanes}];
    local ${input.storage} *elements = (local ${input.storage} *)tile;
    // A spare work-group has no elements and no outputs.
    const uint start = min(group_number() * job.tile_elements, job.elements);
    const uint count = min(job.tile_elements, job.elements - start);
    in1 += start;
    uint slot = item_number();
    if (${input:memory("is_aligned")}(in1)) {
        for (; slot < count / ${lanes}; slot += 4 * GROUP) {
%   for u = 0, 3 do
%     local slot = plus("slot", u, "GROUP")
            const uint slot${u} = ${u == 0 and slot or ("%s < count / %d ? %s : slot"):format(slot, lanes, slot)};
            const ${input.vector} loaded${u} = ${input:load_aligned(("@ + slot%d * %d"):format(u, lanes))};
%   end
%   for u = 0, 3 do
            tile[slot${u}] = loaded${u};
%   end
        }
    }
    for (; slot < count / ${lanes}; slot += GROUP) {
        const bool roomy = slot > 0 && (slot + 2) * ${lanes} <= count;
        tile[slot] = ${input:load("@ + slot * " .. lanes, "roomy")};
    }
    for (uint e = count / ${lanes} * ${lanes} + item_number(); e < count; e += GROUP) {
        elements[e] = in1[e];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint first = min(group_number() * job.tile_outputs, job.outputs);
    const uint outputs = min(job.tile_outputs, job.outputs - first);
    const int stride = in1_info.delta[KILN_REDUCED_SLOT];
#pragma nounroll
    for (uint output = item_number(); output < outputs; output += GROUP) {
        % locate(kept, inputs, "output", "_kept")
        ${sums}_sum sum = ${empty_sum(sums, "0")};
#pragma nounroll
        for (uint r = 0; r < job.length;) {
            % locate(reduced, inputs, "r", "_at")
            int at = in1_kept + in1_at;
            const uint row_end = r + job.row_length;
#pragma nounroll
            for (; r + 4 <= row_end; r += 4, at += 4 * stride) {
%   for u = 0, 3 do
                const ${reduction.lane.storage} x${u} =
                    ${apply(step, 1, "elements[" .. plus("at", u, "stride") .. "]")};
%   end
                % add_several(sums, "&sum", 4, function(u) return plus("r", u) end)
            }
#pragma nounroll
            for (; r < row_end; r++, at += stride) {
                ${add_one(sums, "&sum", apply(step, 1, "elements[at]"), "r")};
            }
        }
        ${write_result(reduction.lane, 1, "first + output", sums .. "_settle(sum)")};
    }
% end)

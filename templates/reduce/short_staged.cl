% local reduction, type = family.reduction, inputs[1].type
% local function locate(index, walk, to) return { operands = inputs, index = index, to = to, walk = walk, levels = 3, declare = true } end
% local sums, vectors = accumulator(family, reduction.lane, 1), profile.tile_bytes // (type.size * lanes)
% kernel.tile = vectors * lanes
// Each output's few elements lie in a small dense block. A work-group copies many blocks to local
// memory in whole vectors, and then each work-item reduces outputs of its own from there.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    local ${vector(type, lanes)} tile[${vectors}];
    local ${type.storage} *elements = (local ${type.storage} *)tile;
    if (group_number() >= job.tasks) {
        return;
    }
    const uint start = group_number() * job.slots, count = min(job.slots, job.vectors - start);
    in1 += start;
    uint slot = item_number();
    if (${memory("is_aligned", type, lanes)}(in1)) {
        for (; slot < count / ${lanes}; slot += 4 * GROUP) {
% for u = 0, 3 do
            const uint slot${u} = slot + GROUP * ${u} < count / ${lanes} ? slot + GROUP * ${u} : slot;
            const ${vector(type, lanes)} loaded${u} = ((global const ${vector(type, lanes)} *)in1)[slot${u}];
% end
% for u = 0, 3 do
            tile[slot${u}] = loaded${u};
% end
        }
    }
    for (; slot < count / ${lanes}; slot += GROUP) {
        tile[slot] = ${load("in1 + slot * " .. lanes, type, lanes, ("slot > 0 && (slot + 2) * %d <= count"):format(lanes))};
    }
    for (uint e = count / ${lanes} * ${lanes} + item_number(); e < count; e += GROUP) {
        elements[e] = in1[e];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint first = group_number() * job.batch, outputs = min(job.batch, job.outputs - first);
    const int step = in1_info.delta[7];
#pragma nounroll
    for (uint output = item_number(); output < outputs; output += GROUP) {
        % include("common/locate.cl", locate("output", "kept", "_kept"))
        ${sums}_sum sum = ${sums}_start(0);
#pragma nounroll
        for (uint r = 0; r < job.length;) {
            % include("common/locate.cl", locate("r", "reduced", "_at"))
            int at = in1_kept + in1_at;
            const uint row_end = r + job.inner;
#pragma nounroll
            for (; r + 4 <= row_end; r += 4, at += 4 * step) {
% for u = 0, 3 do
                const ${reduction.lane.storage} x${u} = ${apply(family, 1, ("elements[at + %d * step]"):format(u))};
% end
                % include("reduce/add_several.cl", { sums = sums, sum = "&sum", count = 4, index = function(u) return "r + " .. u end })
            }
#pragma nounroll
            for (; r < row_end; r++, at += step) {
                ${sums}_add(&sum, ${apply(family, 1, "elements[at]")}, r);
            }
        }
        ${emit(family, reduction.lane, 1, "first + output", sums .. "_settle(sum)")};
    }
}

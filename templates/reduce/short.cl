% local reduction, type = family.reduction, inputs[1].type
% local function locate(index, walk, to) return { operands = inputs, index = index, to = to, walk = walk, levels = 3, declare = true } end
% if serial then
% local sums = accumulator(family, reduction.lane, lanes)
% kernel.tile = profile.tile_bytes // type.size
// Few elements for each output, in no useful order: each lane owns an output and gathers its
// elements. The output is dense, and its last vector is moved back to fit.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    const uint end = min(job.outputs, (group_number() + 1) * job.batch);
#pragma nounroll
    for (uint next = group_number() * job.batch; next < end; next += ${lanes}) {
        const uint first = min(next, job.outputs - ${lanes});
        const ${vector(types.u32, lanes)} outputs = first + ${lane_numbers(types.u32, lanes)};
        ${vector(types.u32, lanes)} starts = outputs * (uint)in1_info.delta[0];
#pragma nounroll
        for (uint level = 1; level <= job.kept_levels; level++) {
            const kiln_divisor by = job.period[level];
            const ${vector(types.u32, lanes)} high = convert_uint${lanes}(convert_ulong${lanes}(outputs) * by.multiplier >> 32);
            starts += ((high + outputs) >> by.shift) * (uint)in1_info.delta[level];
        }
        ${sums}_sum sum = ${sums}_start(0);
        for (uint r = 0; r < job.length;) {
            % include("common/locate.cl", locate("r", "reduced", "_at"))
            global const ${type.storage} *row = in1 + in1_at;
#pragma nounroll
            for (const uint row_end = r + job.inner; r < row_end; r++, row += in1_info.delta[7]) {
                const ${vector(type, lanes)} raw = ${build(type, lanes, function(l) return "row[(int)" .. lane("starts", l, lanes) .. "]" end)};
                ${sums}_add(&sum, ${apply(family, lanes, "raw")}, r);
            }
        }
        ${emit(family, reduction.lane, lanes, "first", sums .. "_settle(sum)")};
    }
}
% else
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
        for (; slot + GROUP < count / ${lanes}; slot += 2 * GROUP) {
            const ${vector(type, lanes)} a = ((global const ${vector(type, lanes)} *)in1)[slot], b = ((global const ${vector(type, lanes)} *)in1)[slot + GROUP];
            tile[slot] = a;
            tile[slot + GROUP] = b;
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
% end

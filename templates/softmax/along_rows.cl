% -- A CPU's lanes take neighbouring elements of one chunk of a long row.
% -- Reads: first, end. Uses kept[] as scratch. Declares: NAME_stride.
% takes(step, operands, out, input, capacity)
% local lanes, real = out.lanes, step.output
% local R, V, mask = real.storage, vector(real, lanes), types.integer(real.size, true)
% -- Lanes past the chunk repeat its last element.
% local function load(at)
            const int left = count - ${at};
            global const ${input.storage} *const from = source + ${at} * in1_stride;
            fetch_ahead(from + ${32 * lanes} * in1_stride);
            const ${input.vector} raw = in1_stride == 1 && left >= ${lanes} ? ${input:load("from")}
                : ${input:build("from[min(#, left - 1) * in1_stride]")};
            const ${V} x = ${apply(step, lanes, "raw")};
% end
const long ${listed(operands, "@_stride = @_info.delta[KILN_ROW_SLOT]")};
#pragma nounroll
for (uint task = first; task < end; task++) {
    const uint chunk = divide(task, job.by_bands), row = task - chunk * job.bands, begin = chunk * job.chunk;
    const int count = min(job.length - begin, job.chunk);
    % locate(row_walk, operands, "row", "_at")
    global const ${input.storage} *const source = in1 + in1_at + begin * in1_stride;
    global ${R} *const pairs = (global ${R} *)partials + 2 * (size_t)row * job.slots;
    ${R} largest = ${real == types.f64 and "-DBL_MAX" or "-FLT_MAX"}, sum = 0;
    if (job.read_count) {
        ${R} error = 0;
        % include("softmax/join_partials.cl", { real = real, largest = "largest", first = "job.first_read",
        %   stride = 1, count = "job.read_count" })
    } else {
        ${V} top_lanes = largest, total_lanes = 0, error = 0;
#pragma nounroll
        for (int at = 0; at < count; at += ${lanes}) {
            % load("at")
            top_lanes = ${larger("top_lanes", "x")};
            if (at < ${capacity * lanes}) {
                kept[(uint)at / ${lanes}] = x;
            }
        }
        % across_lanes("top", larger)
        largest = top1;
#pragma nounroll
        for (int at = 0; at < count; at += ${lanes}) {
            ${V} element;
            if (at < ${capacity * lanes}) {
                element = kept[(uint)at / ${lanes}];
                fetch_ahead(source + ((long)count + at) * in1_stride);
            } else {
                % load("at")
                element = x;
            }
            const ${V} power = ${exponential("element - largest", lanes)};
            const ${V} term = (${lane_numbers(mask, lanes)} < count - at ? power : (${V})0) - error;
            const ${V} rounded = total_lanes + term;
            error = rounded - total_lanes - term;
            total_lanes = rounded;
        }
        % across_lanes("total", added)
        sum = total1;
    }

    if (job.writes_partials) {
        pairs[2 * (job.first_written + chunk)] = largest;
        pairs[2 * (job.first_written + chunk) + 1] = sum;
        continue;
    }
    const ${R} norm = ${norm_of("sum")};
#pragma nounroll
    for (int at = 0; at < count; at += ${lanes}) {
        % load("at")
        global ${out.storage} *const to = out + out_at + (begin + at) * out_stride;
        const ${out.vector} result = ${normalised(unnormalised("(x - largest)", lanes), lanes)};
        fetch_ahead(to + ${32 * lanes} * out_stride);
        if (out_stride == 1 && left >= ${lanes}) {
            ${out:store("to", "result")};
        } else {
#pragma clang loop vectorize(disable) unroll(disable)
            for (int l = 0; l < min(left, ${lanes}); l++) {
                to[l * out_stride] = ((const ${out.storage} *)&result)[l];
            }
        }
    }
}

% -- Copies `count` terms of each of the tile's rows to `packed`, as floats. `runs` has the terms that lie side by side
% -- from each one on.
% takes(input, pitch)
% local function is_inside(down, right)
%   return ("(uint)(top[i] + %s) < (uint)job.y.source && (uint)(left[i] + %s) < (uint)job.x.source"):format(down, right)
% end
% local function keep(lanes, at, value)
    ${use("keep_x" .. lanes, "product/keep_floats.cl", { lanes = lanes })}(to + ${at}, ${value});
% end
% local function copy(lanes, at)
%   keep(lanes, at, floats_at(input, "from + " .. at, lanes))
% end
for (int i = 0; i < padded_rows; i++) {
    float *const row = packed + i * ${pitch};
    const int ahead = input_at[min(i + 2, padded_rows - 1)] - input_at[i];
% if has_window then
    const bool is_whole = ${is_inside(0, 0)} &&
        ${is_inside("(job.y.taps - 1) * job.y.dilation", "(job.x.taps - 1) * job.x.dilation")};
% else
    const bool is_whole = true;
% end
    if (is_whole && !has_runs) {
#pragma clang loop vectorize(disable) unroll(disable)
        for (int term = 0; term < count; term++) {
            row[term] = ${floats_at(input, "input_at[i] + input_shifts[term]", 1)};
        }
        continue;
    }
    for (int term = 0, length; term < count; term += length) {
        const int from = input_at[i] + input_shifts[term];
        float *const to = row + term;
        length = is_whole ? runs[term] : min(runs[term], channels_left[term]);
        if (!is_whole && !(${is_inside("downs[term]", "rights[term]")})) {
            for (int at = 0; at < length; at += 16) {
                % keep(16, "at", "(float16)0")
            }
        } else if (length >= 16) {
#pragma nounroll
            for (int at = 0; at < length - 16; at += 16) {
                fetch_ahead(in1 + (ahead + from + at));
                % copy(16, "at")
            }
            % copy(16, "length - 16")
        } else if (length >= 8) {
            % copy(8, "0")
            % copy(8, "length - 8")
        } else {
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = 0; at < length; at++) {
                to[at] = ${floats_at(input, "from + at", 1)};
            }
        }
    }
}

// Takes vectors in the output's order, whatever the rows' length, so that a dense output is written in whole aligned
// vectors. Short rows are first laid end to end in private memory. A long row's vectors are loaded in one loop, and
// the vector that crosses into the next row is gathered.
% takes(family, step, operands, out, inputs, lanes, variant, profile)
% local walk, distance = rows_walk(variant), profile.prefetch_bytes // out.size
% local shared = { step = step, out = out, inputs = inputs, moves = family.moves or false, profile = profile }
% kernel(function()
    % split_into_vectors("job.walk.count", "job.dense & 1")
    const bool stream = job.stream;
%   if family.moves then
    // From an element to its like a few rows on. A very long row needs no such help.
    const long row_stride = in1_info.delta[1] + job.row_length * in1_info.delta[0];
    const long in1_ahead = job.row_length > ${32 * distance} ? 0 : row_stride * (${distance} / job.row_length + 1);
%   end
    if (job.buffered) {
        % include("map/buffered_run.cl", shared)
    }
#pragma nounroll
    for (uint i = job.buffered ? end : first; i < end; i += ${lanes}) {
        % locate(walk, operands, "i", "_at")
        int left = (divide(i, job.walk.period[1]) + 1) * job.row_length - i;
        if (left >= ${lanes} && !job.gather) {
            const uint count = min((uint)left, end - i) / ${lanes};
            % include("map/row_run.cl", shared)
            i += count * ${lanes};
            left -= count * ${lanes};
            if (left == 0 || i == end) {
                i -= ${lanes};
                continue;
            }
%   for _, operand in ipairs(operands) do
            ${operand}_at += count * ${lanes} * (uint)${operand}_info.delta[0];
%   end
        }
%   for _, input in ipairs(inputs) do
        ${input.vector} ${input}_lanes;
%   end
        ${vector(types.i32, lanes)} out_offsets;
        % include("map/gather_cpu.cl", { walk = walk, operands = operands, inputs = inputs, lanes = lanes })
        const ${out.vector} result = ${apply(step, lanes, listed(inputs, "@_lanes"))};
        if (job.dense & 1) {
            ${out:store("@ + @_at", "result", "job.stream")};
        } else {
            % out:scatter("out", "result", function(l) return lane("out_offsets", l, lanes) end)
        }
    }
    % each_edge("job.walk.count", function()
        % locate(walk, operands, "i", "_at")
        out[out_at] = ${apply(step, 1, listed(inputs, "@[@_at]"))};
    % end)
% end)

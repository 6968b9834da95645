// Each lane owns a row, of any stride. Its first elements are kept, and the rest read three times. Past the last row,
// lanes repeat it.
% takes(family, step, operands, out, inputs, lanes, profile)
% local input, real = inputs[1], step.output
% local V, capacity = vector(real, lanes), math.max(1, profile.tile_bytes // (real.size * lanes))
% -- `adjoin` holds where an operand's rows are neighbours, so that a vector can be loaded or stored whole.
% local function load()
            global const ${input.storage} *const from = in1 + in1_at + r * in1_info.delta[KILN_ROW_SLOT];
            const ${input.vector} raw = in1_adjoin ? ${input:load("from")} : ${input:build("from[in1_lanes[#]]")};
            x = ${apply(step, lanes, "raw")};
% end
%
% kernel(function()
    const uint groups = get_num_groups(0) * get_num_groups(1), batch = (job.tasks + groups - 1) / groups;
    const uint first = group_number() * batch, end = min(job.tasks, first + batch);
    ${V} kept[${capacity}], x;
    long ${listed(operands, "@_lanes[" .. lanes .. "]")};
    bool was_even = false;
#pragma nounroll
    for (uint task = first; task < end; task++) {
        const uint row = task * ${lanes};
        % locate(row_walk, operands, "row", "_at")
        const uint line = job.levels ? divide(row, job.period[1]) : 0;
        const bool is_even = row + ${lanes} <= (line + 1) * job.inner_rows;
        if (!is_even || !was_even) {
#pragma nounroll
            for (uint l = 0; l < ${lanes}; l++) {
                const uint own = min(row + l, job.rows - 1);
                % locate(row_walk, operands, "own", "_own")
                ${listed(operands, "@_lanes[l] = @_own - @_at", ", ")};
            }
        }
        was_even = is_even;
        const bool ${listed(operands, "@_adjoin = is_even && @_info.delta[0] == 1")};
        const long ${listed(operands, ("@_ahead = @_info.delta[0] * %d"):format(2 * lanes))};

        ${V} largest = -INFINITY, sum = 0, error = 0;
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            % load()
            fetch_ahead(from + in1_ahead);
            largest = ${larger("largest", "x")};
            if (r < ${capacity}) {
                kept[r] = x;
            }
        }
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            if (r < ${capacity}) {
                x = kept[r];
            } else {
                % load()
            }
            fetch_ahead(out + out_at + r * out_info.delta[KILN_ROW_SLOT] + out_ahead);
            const ${V} term = ${exponential("x - largest", lanes)}, corrected = term - error, rounded = sum + corrected;
            error = rounded - sum - corrected;
            sum = rounded;
            if (r < ${capacity}) {
                kept[r] = ${family.logarithm and "x - largest" or "term"};
            }
        }
        const ${V} norm = ${norm_of("sum")};
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            if (r < ${capacity}) {
                x = kept[r];
            } else {
                % load()
                x = ${unnormalised("x - largest", lanes)};
            }
            const ${out.vector} result = ${normalised("x", lanes)};
            global ${out.storage} *const to = out + out_at + r * out_info.delta[KILN_ROW_SLOT];
            if (out_adjoin) {
                ${out:store("to", "result")};
            } else {
                // Without volatile, Intel's CPU compiler merges these stores with the vector one.
                volatile global ${out.storage} *const each = to;
%   for l = 0, lanes - 1 do
                each[out_lanes[${l}]] = ${lane("result", l, lanes)};
%   end
            }
        }
    }
% end)

// Each work-item owns a row, at any stride, and reads it three times.
% takes(step, operands, out, inputs, lanes)
% local V = vector(step.output, lanes)
% local element = apply(step, lanes, inputs[1]:load("@ + @_at + r * @_info.delta[KILN_ROW_SLOT]"))
% kernel(function()
    const uint first = group_number() * GROUP * job.batch + item_number();
#pragma nounroll
    for (uint row = first; row < min(job.tasks, first + GROUP * job.batch); row += GROUP) {
        % locate(row_walk, operands, "row", "_at")
        ${V} largest = -INFINITY, sum = 0, error = 0;
        for (uint r = 0; r < job.length; r++) {
            const ${V} x = ${element};
            largest = ${larger("largest", "x")};
        }
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            const ${V} term = ${exponential(element .. " - largest", lanes)} - error;
            const ${V} rounded = sum + term;
            error = rounded - sum - term;
            sum = rounded;
        }
        const ${V} norm = ${norm_of("sum")};
#pragma nounroll
        for (uint r = 0; r < job.length; r++) {
            const ${V} x = ${element} - largest;
            ${out:store("@ + @_at + r * @_info.delta[KILN_ROW_SLOT]", normalised(unnormalised("x", lanes), lanes))};
        }
    }
% end)

// Takes vectors in the output's order, whatever the rows' length, so that a dense output is written in whole aligned
// vectors. From a row an input is loaded as a vector or as one repeated value. Rows too short for that are gathered.
% takes(family, step, operands, out, inputs, lanes, variant)
% local walk = rows_walk(variant)
% kernel(function()
    % split_into_vectors("job.walk.count", "job.dense & 1")
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        % locate(walk, operands, "i", "_at")
        const int left = (divide(i, job.walk.period[1]) + 1) * job.row_length - i;
%   if #inputs > 0 then
        % include("map/load_rows.cl", { walk = walk, inputs = inputs, lanes = lanes, moves = family.moves or false })
%   end
        const ${out.vector} result = ${apply(step, lanes, unpacked(inputs, "@_lanes"))};
        // Intel's CPU compiler miscompiles a second test of the condition for loading here.
        const int least_left = job.dense & 1 ? 0 : job.gather ? INT_MAX : ${lanes};
        if (left >= least_left) {
            ${out:store("@ + @_at", "result")};
        } else {
            % include("map/crossings.cl", { walk = walk, operands = { out }, lanes = lanes })
            % out:scatter("out", "result", function(l) return lane_offset(out, l) end)
        }
    }
    % each_edge("job.walk.count", function()
        % locate(walk, operands, "i", "_at")
        out[out_at] = ${apply(step, 1, listed(inputs, "@[@_at]"))};
    % end)
% end)

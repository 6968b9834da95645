// Takes vectors in the output's order, whatever the rows' length, so that a dense output is written in whole aligned
// vectors. Within one row an input is loaded as a vector or as one repeated value. Across rows it is gathered.
% takes(family, step, operands, out, inputs, lanes, variant)
% local walk = rows_walk(variant)
% kernel(function()
    % split_into_vectors("job.walk.count", "job.dense & 1")
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        % locate(walk, operands, "i", "_at")
        const int left = (divide(i, job.walk.period[1]) + 1) * job.row_length - i;
%   for _, input in ipairs(inputs) do
        ${input.carrier} ${input}_lanes;
%   end
        ${vector(types.i32, lanes)} out_offsets = 0;
        const bool in_row = left >= ${lanes} && !job.gather;
        const bool roomy = left >= ${lanes + 4} && left + 4 <= job.row_length;
        if (in_row) {
%   for _, input in ipairs(inputs) do
            if ((int)${input}_info.delta[0] == 1) {
                ${input}_lanes = ${input:pack(input:load("@ + @_at", "roomy"))};
%     if family.moves then
            } else if ((int)${input}_info.delta[0] == -1) {
                ${input}_lanes = ${input:pack(reversed(input:load("@ + @_at - " .. lanes - 1, "roomy"), lanes))};
%     end
            } else {
                ${input}_lanes = ${input:pack(input:repeated("@[@_at]"))};
            }
%   end
        } else {
            % include("map/gather.cl", { walk = walk, operands = operands, inputs = inputs, lanes = lanes })
        }
        const ${out.vector} result = ${apply(step, lanes, unpacked(inputs, "@_lanes"))};
        // Intel's CPU compiler miscompiles a second test of in_row here.
        const int least_left = job.dense & 1 ? 0 : job.gather ? INT_MAX : ${lanes};
        % include("map/scatter.cl", { out = out, is_contiguous = "left >= least_left" })
    }
    % each_edge("job.walk.count", function()
        % locate(walk, operands, "i", "_at")
        out[out_at] = ${apply(step, 1, listed(inputs, "@[@_at]"))};
    % end)
% end)

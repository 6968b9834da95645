% -- Writes a vector of outputs that starts at `column` of its row and at `offset` in out.
% -- Reads: split, and result, which it may change. Declares nothing.
% takes(reduction, lanes, column, offset)
% if reduction.rule == "index" then
if (job.fold > 1) {
    const ${vector(types.u32, lanes)} columns_of_lanes = ${column} + ${lane_numbers(types.u32, lanes)};
    result.index = result.index * job.fold + columns_of_lanes / (job.row_length / job.fold);
}
% end
${write_result(reduction.lane, lanes, offset .. " + split * job.results.split_stride", "result")};

% -- Writes one column of a row: as a result, or as a partial one if the keys are split.
% -- Reads: item, split. Declares nothing.
% takes(row, column, sum, running_max, running_sum)
if (job.result.split_k > 1) {
    global float *const partial = ${partial_of("partials", "job.result.split_k", "split", row)};
    partial[${column}] = ${sum};
    if (${column} == 0) {
        partial[job.result.columns] = ${running_max};
        partial[job.result.columns + 1] = ${running_sum};
    }
} else {
    % find_query(row)
    % put_weighted(sum, running_sum, column)
}

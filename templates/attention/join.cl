// Merges the partial results of the keys' splits, in order. The job's k counts them.
% takes()
% attention_kernel(function()
    const int rows = min(job.result.tile_rows, job.result.rows - first_row);
    for (int at = self; at < rows * job.result.columns; at += GROUP) {
        const int row = first_row + at / job.result.columns, column = at % job.result.columns;
        float sum = 0, running_max = -INFINITY, running_sum = 0;
#pragma unroll ${on_cpu and 1 or 16}
        for (int other = 0; other < job.result.k; other++) {
            global const float *const partial = ${partial_of("given_partials", "job.result.k", "other", "row")};
            const float its_max = partial[job.result.columns];
            const float new_max = ${larger("running_max", "its_max")}, base = ${base_of("new_max", 1)};
            const float rescale = ${exponential("running_max - base", 1)}, weight = ${exponential("its_max - base", 1)};
            running_max = new_max;
            running_sum = running_sum * rescale + weight * partial[job.result.columns + 1];
            sum = sum * rescale + weight * partial[column];
        }
        % find_query("row")
        % put_weighted("sum", "running_sum", "column")
    }
% end, true)

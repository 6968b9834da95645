// Merges the partial results of the keys' splits, in order. The job's k counts them. A GPU loads many at once.
% takes(unroll)
% local at_once = on_cpu and 1 or unroll
% local function each_split(body)
#pragma unroll
    for (int j = 0; j < ${at_once}; j++) {
        % body()
    }
% end
% attention_kernel({ all_queries = true }, function()
    const int rows = min(job.result.tile_rows, job.result.rows - first_row);
    const int between = job.result.rows * (job.result.columns + 2);
    for (int at = self; at < rows * job.result.columns; at += GROUP) {
        const int row = first_row + (uint)at / job.result.columns, column = (uint)at % job.result.columns;
        global const float *const first = ${partial_of("given_partials", "job.result.k", 0, "row")};
        float sum = 0, running_max = -INFINITY, running_sum = 0;
#pragma nounroll
        for (int start = 0; start < job.result.k; start += ${at_once}) {
            float sums[${at_once}], maxima[${at_once}], totals[${at_once}], new_max = running_max;
            % each_split(function()
            global const float *const partial = first + min(start + j, job.result.k - 1) * between;
            sums[j] = partial[column];
            maxima[j] = partial[job.result.columns];
            totals[j] = partial[job.result.columns + 1];
            new_max = fmax(new_max, maxima[j]);
            % end)
            const float base = ${base_of("new_max", 1)}, rescale = ${exponential("running_max - base", 1)};
            running_max = new_max;
            running_sum *= rescale;
            sum *= rescale;
            % each_split(function()
            const float weight = start + j < job.result.k ? ${exponential("maxima[j] - base", 1)} : 0;
            running_sum = ${multiply_add("weight", "totals[j]", "running_sum", 1)};
            sum = ${multiply_add("weight", "sums[j]", "sum", 1)};
            % end)
        }
        % find_query("row")
        % put_weighted("sum", "running_sum", "column")
    }
% end)

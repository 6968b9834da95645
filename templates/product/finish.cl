// Adds the parts of a split sum, in order.
% takes()
% tile_kernel({}, function()
    const int area = job.result.rows * job.result.columns;
    % include("product/each_result.cl", { body = function()
        global const float *first =
            given_partials + (item * job.summed_parts * area + row * job.result.columns + column);
        float total = 0;
#pragma unroll 8
        for (int other = 0; other < job.summed_parts; other++) {
            total += first[other * area];
        }
        % find_rows()
        % put("total", "column", 1)
    % end })
% end)

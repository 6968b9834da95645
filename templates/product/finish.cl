// Adds the partial sums of a split k, in order.
% takes()
% tile_kernel({}, function()
    const int area = job.result.rows * job.result.columns;
    % include("product/each_result.cl", { body = function()
        global const ${SUM} *first =
            given_partials + (item * job.summed_splits * area + row * job.result.columns + column);
        ${SUM} total = 0;
#pragma unroll 8
        for (int other = 0; other < job.summed_splits; other++) {
            total += first[other * area];
        }
        % find_rows()
        % put("total", "column", 1)
    % end })
% end)

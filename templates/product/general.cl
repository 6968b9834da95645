// Each work-item adds up whole results, one at a time.
% takes(inputs)
% tile_kernel({}, function()
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    % include("product/each_result.cl", { body = function()
    %   include("product/one_sum.cl", { inputs = inputs, lanes = 1 })
    %   include("product/put_sum.cl", { row = "row", column = "column", total = "total" })
    % end })
% end)

// Each work-item adds up whole results, one at a time.
% takes(inputs)
% tile_kernel({}, function()
    % include("product/part_range.cl", {})
    % include("product/each_result.cl", { body = function()
    %   include("product/one_sum.cl", { inputs = inputs })
    %   include("product/put_sum.cl", { row = "row", column = "column", total = "total" })
    % end })
% end)

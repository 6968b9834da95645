// Each work-item has ${tile.rows} by 4 sums, and takes 4 of k at a time straight from memory.
% takes(tile, is_k_major)
% local input, weights = loaders({ rows = tile.rows, columns = 4, k = 4, lanes = 4, threads = 1,
%   is_k_major = is_k_major })
% -- The kernel opens with the tile's first_row, first_column and split.
% tile_kernel({ by_item = true }, function()
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    % include("product/open_loader.cl", { loader = input })
    % include("product/open_loader.cl", { loader = weights })
    ${SUM4} sums[${tile.rows}][1] = {${each(tile.rows, ("{(%s)0}"):format(SUM4))}};

    for (int k_start = k_begin; k_start < k_end; k_start += 4) {
        // A chunk of each row of the input, and four lines of the weights.
        ${vector(input.operand.type, 4)} input_chunks[${tile.rows}];
        ${vector(weights.operand.type, 4)} weights_chunks[4];
        % include("product/fetch.cl", { loader = input })
        % include("product/fetch.cl", { loader = weights })
        % for line = 0, 3 do
        const ${SUM4} line${line} = ${widened(("weights_chunks[%d]"):format(line), weights.operand, 4)};
        % end
#pragma unroll
        for (int i = 0; i < ${tile.rows}; i++) {
            const ${SUM4} values = ${widened("input_chunks[i]", input.operand, 4)};
        % for k = 0, 3 do
        %   local columns = is_k_major and ("(%s)(%s)"):format(SUM4, each(4, "line#.s" .. k)) or "line" .. k
            sums[i][0] = ${multiply_add(("(%s)values.s%d"):format(SUM4, k), columns, "sums[i][0]", 4)};
        % end
        }
    }

    % include("product/put_block.cl", { rows = tile.rows, vectors = 1, row_of = "first_row + i",
    %   column_of = "first_column" })
% end)

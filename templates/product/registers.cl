// Each work-item has ${tile.rows} by 4 sums, and takes 4 terms of k at a time straight from memory.
% takes(tile, is_k_major)
% local input, weights = loaders({ rows = tile.rows, columns = 4, k = tile.k, lanes = tile.k, threads = 1,
%   is_k_major = is_k_major })
% local function zero_terms(part, k, weights_of)
%   include("product/zero_terms.cl", { part = part, rows = tile.rows, vectors = 1, column_of = "first_column",
%     value_of = function(i) return ("input_chunks[%d].s%d"):format(i, k) end, weights_of = weights_of })
% end
% local function four_weights(k)
%   return is_k_major and ("(%s)(%s)"):format(SUM4, each(4, "line#.s" .. k)) or "line" .. k
% end
% -- The kernel opens with the tile's first_row, first_column and split.
% tile_kernel({ by_item = true }, function()
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    % include("product/open_loader.cl", { loader = input })
    % include("product/open_loader.cl", { loader = weights })
    ${SUM4} sums[${tile.rows}][1] = {${each(tile.rows, ("{(%s)0}"):format(SUM4))}};
    % zero_terms("open", 0, false)

    for (int k_start = k_begin; k_start < k_end; k_start += ${tile.k}) {
        // A chunk of each row of the input, and four lines of the weights.
        ${input.chunk_type} input_chunks[${tile.rows}];
        ${weights.chunk_type} weights_chunks[4];
        % include("product/fetch.cl", { loader = input })
        % include("product/fetch.cl", { loader = weights })
        % for line = 0, 3 do
        const ${SUM4} line${line} = ${weights.terms(("weights_chunks[%d]"):format(line))};
        % end
        % for k = 0, 3 do
        %   zero_terms("add", k, function() return four_weights(k) end)
        % end
#pragma unroll
        for (int i = 0; i < ${tile.rows}; i++) {
            const ${SUM4} values = ${input.terms("input_chunks[i]")};
        % for k = 0, 3 do
            sums[i][0] = ${add_terms("values.s" .. k, four_weights(k), "sums[i][0]")};
        % end
        }
    }

    % zero_terms("close", 0, false)
    % include("product/put_block.cl", { sums = "sums", rows = tile.rows, vectors = 1, lanes = 4,
    %   row_of = "first_row + i", column_of = "first_column" })
% end)

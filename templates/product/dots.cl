// A work-item takes a tile of up to ${tile.rows} by ${tile.columns} sums of bytes, ${tile.k} words of k at a time, as
// blocks.cl does for floats. A word is four bytes of k. x86 multiplies only bytes of unlike sign, so an input of the
// weights' sign is moved by 128, and so is its zero point.
% takes(inputs, tile)
% local input, weights, pitch = inputs[1], inputs[2], tile.k + 16
% local flip = input.type == weights.type and "0x80" or "0"
% -- The first packed row is all zero points, so that its sums are what the others must lose.
% local own_row = (input_zero or flip ~= "0") and 1 or 0
% local most_rows = tile.rows + own_row * tile.block_rows
% local function multiply(vectors, kind)
%   local dot = use("dot_" .. kind, "product/dot_cpu.cl", { kind = kind, weights = weights })
%   local name = block_product(("multiply_by_%d_%s"):format(vectors, kind), { vectors = vectors, multiply = dot })
            ${name}(packed + i * ${pitch}, panel[v], own + v, words, k_start == 0);
% end
% local function each_row(body)
#pragma nounroll
    for (int done = max(i - ${own_row}, 0); done < min(i + ${tile.block_rows - own_row}, rows); done++) {
        int16 sum = own[(done + ${own_row} - i) * 4 + v]${own_row > 0 and " - of_zero[v]" or ""};
%   if has_weights_zero then
        sum -= zeros * row_sums[done];
%   end
%   for _, operand in ipairs(beside_results()) do
        const int ${operand}_row = ${operand.varies and 0 or operand.name .. "_rows[done]"};
%   end
        % body()
    }
% end
% local vector_start = "max(min(column + 16 * v, job.result.columns - 16), 0)"
% -- The kernel opens with the tile's first_row and first_column.
% tile_kernel({}, function()
    int packed[${most_rows * pitch}] __attribute__((aligned(64)));
    int16 panel[4][${tile.k + 1}], sums[${most_rows * tile.columns // 16}], of_zero[4];
    int input_at[${tile.rows}], top[${tile.rows}], left[${tile.rows}], row_sums[${tile.rows}];
    int ${listed(beside_results(), ("@_rows[%d]"):format(tile.rows))};
    % include("product/bound_tile.cl", { block_rows = tile.block_rows, extra_rows = own_row, depth = "job.result.k",
    %   most_k = 4 * tile.k, k_lanes = 64 })
    const uchar filler = ${input_zero or 0} ^ ${flip};
    % include("product/locate_rows.cl", { input = input, count = "rows" })
    for (int k_start = 0; k_start < job.result.k; k_start += block_k) {
        const int count = min(block_k, job.result.k - k_start), words = (count + 3) / 4;
        % include("product/pack_input_bytes.cl", { input = input, pitch = pitch, flip = flip, first = own_row,
        %   is_signed = not weights.type.signed })
        for (int column = first_column; column < end_column; column += 64) {
            const int vectors = min((end_column - column + 15) / 16, 4);
#pragma nounroll
            for (int v = 0; v < vectors; v++) {
                const int first = ${vector_start};
                % include("product/pack_weights_bytes.cl", { weights = weights })
            }
            for (int i = 0; i < padded_rows; i += ${tile.block_rows}) {
                int16 *const own = sums + (blocks > 1 ? (column - first_column) / 64 * ${4 * most_rows} + 4 * i : 0);
                const bool uses_vnni = ${use("has_vnni", "product/has_vnni.cl", {})}(job.processor);
                if (uses_vnni) {
                    % include("product/by_vectors.cl", { multiply = function(count) multiply(count, "vnni") end })
                }
#pragma nounroll
                for (int v = 0; v < vectors && !uses_vnni; v++) {
                    % multiply(1, "plain")
                }
#pragma nounroll
                for (int v = 0; v < vectors && k_start + count == job.result.k; v++) {
                    const int first = ${vector_start};
                    of_zero[v] = i == 0 ? own[v] : of_zero[v];
                    % if has_weights_zero then
                    const int16 zeros = ${weights_zero("first", 16)};
                    % end
                    if (takes_vectors) {
                        % each_row(function()
                        %   put("sum", "first", 16)
                        % end)
                        continue;
                    }
                    % each_row(function()
#pragma clang loop vectorize(disable) unroll(disable)
                    for (int lane = 0; lane < min(job.result.columns, 16); lane++) {
                        % put("((const int *)&sum)[lane]", "first + lane", 1)
                    }
                    % end)
                }
            }
        }
    }
% end)

// A convolution of 3 by 3, by Winograd's F(2x2, 3x3). A row stands for a patch of 2 by 2 outputs, which reads 4 by 4
// inputs. Each of those 16 places has a product of its own, and the four of a line are computed together.
% takes(inputs, tile)
% local input, weights, pitch = inputs[1], inputs[2], tile.k + 16
% local vector_start = "min(column + 16 * v, job.result.columns - 16)"
% local function multiply(vectors)
%   local name = block_product("multiply_by_" .. vectors,
%     { vectors = vectors, multiply = multiply_add_function(16), warms = weights })
    ${name}(packed + (place * ${tile.rows} + i) * ${pitch}, panels[place][v], products[place] + v, count, true,
        in2 + (next_panel + tap_at + place * 2 * ((count + 7) / 8) * k_stride + 16 * v), k_stride, is_wanted ? 2 : 0);
% end
// The patches of a dilated axis interleave.
INLINE int patch_start(const int patch, const int dilation)
{
    return dilation == 1 ? 2 * patch : 2 * patch - patch % dilation;
}

% tile_kernel({}, function()
    ${SUM} room[${4 * tile.rows * pitch + 16}] __attribute__((aligned(64)));
    ${SUM} *const packed = room + 16;
    ${SUM16} panels[4][4][${tile.k + 1}], products[4][${4 * tile.block_rows}];
    ${SUM16} sums[${tile.columns // 64}][${tile.rows}][4][4];
    int images[${tile.rows}], ys[${tile.rows}], xs[${tile.rows}];
    % include("product/bound_tile.cl", { block_rows = tile.block_rows, extra_rows = 0, depth = "job.channels",
    %   most_k = tile.k, k_lanes = 16 })
    for (int i = 0; i < padded_rows; i++) {
        const int row = min(first_row + i, last_row);
        % locate_row("row")
        images[i] = image;
        ys[i] = patch_start(y, job.y.dilation);
        xs[i] = patch_start(x, job.x.dilation);
    }
    for (int k_start = 0; k_start < job.channels; k_start += block_k) {
        const int count = min(block_k, job.channels - k_start);
#pragma nounroll
        for (int line = 0; line < 4; line++) {
            % include("product/winograd_input.cl", { input = input, pitch = pitch, tile = tile })
            for (int column = first_column; column < end_column; column += 64) {
                const int vectors = min((end_column - column + 15) / 16, 4);
                % include("product/winograd_weights.cl", { weights = weights, vector_start = vector_start })
                const bool is_last_panel = column + 64 >= end_column;
                const int next_line = (line + is_last_panel) & 3;
                const int next_k = is_last_panel && line == 3 ? k_start + count : k_start;
                const long k_stride = ${long_stride(weights, "channel")};
                const long next_panel = next_k * k_stride + (is_last_panel ? first_column : column + 64);
                for (int i = 0; i < padded_rows; i += ${tile.block_rows}) {
                    // Each block of rows asks for one tap of the next panel.
                    const int tap = i / ${tile.block_rows} + (next_line == 3 ? 6 : 0);
                    const bool is_wanted = tap < (next_line == 0 ? 3 : 9);
                    const long tap_at = tap / 3 * ${long_stride(weights, "tap_y")} +
                        tap % 3 * ${long_stride(weights, "tap_x")};
#pragma nounroll
                    for (int place = 0; place < 4; place++) {
                        % include("product/by_vectors.cl", { multiply = multiply })
                    }
                    % include("product/winograd_sums.cl", { inputs = inputs, tile = tile, vector_start = vector_start })
                }
            }
        }
    }
% end)

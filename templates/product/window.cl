// Depthwise convolutions and pools, in vectors of channels. A GPU's work-item takes one block of pixels, and a CPU's a
// line of blocks. Operands that turn out not to be aligned are taken an element at a time.
% takes(inputs, lanes, block)
% local shared = { inputs = inputs, lanes = lanes, block = block }
% tile_kernel({ by_item = true }, function()
    % locate_row("first_row")
    const int top_y = y * ${block.height}, first_x = x * ${block.width};
    const int end_x = ${on_cpu and "job.x.extent" or ("min(first_x + %d, job.x.extent)"):format(block.width)};
    const int end_column = min(first_column + job.result.tile_columns, job.result.columns);
    if (${takes_vectors(lanes)} && ${is_aligned(inputs[1], lanes, { "image", "y", "x" })} &&
        ${has_weights and is_aligned(inputs[2], lanes, { "tap_y", "tap_x" }) or "true"}) {
% if on_cpu then
        for (int left_x = 0; left_x < end_x; left_x += ${block.width}) {
            for (int next = 0; next < end_column; next += ${lanes}) {
                const int column = min(next, end_column - ${lanes});
                % include("product/window_block.cl", shared)
            }
        }
% else
        const int left_x = first_x, column = first_column;
        % include("product/window_block.cl", shared)
% end
        return;
    }
    const int k_begin = 0, k_end = job.result.k;
#pragma nounroll
    for (int y = top_y; y < min(top_y + ${block.height}, job.y.extent); y++) {
#pragma nounroll
        for (int x = first_x; x < end_x; x++) {
            % find_rows()
#pragma nounroll
            for (int column = first_column; column < end_column; column++) {
                % include("product/one_sum.cl", { inputs = inputs, lanes = 1 })
                % put(settled("total"), "column", 1)
            }
        }
    }
% end)

// A work-item takes a tile of up to ${tile.rows} by ${tile.columns}, up to ${tile.k} of k at a time. It multiplies its
// rows by each panel of 64 columns in turn. A last vector of columns overlaps the one before it.
% takes(inputs, tile)
% local input, weights, pitch = inputs[1], inputs[2], tile.k + 16
% local may_skip_packing = input.type == types.f32 and not has_prologue
% local function each_row(body)
#pragma nounroll
    for (int done = i; done < min(i + ${tile.block_rows}, rows); done++) {
        const ${SUM16} *sum = own + (done - i) * 4 + v;
%   for _, operand in ipairs(beside_results()) do
        const int ${operand}_row = ${operand}_rows[done];
%   end
        % body()
    }
% end
% local function fetch_next_block()
%   for _, operand in ipairs(beside_results()) do
%     if not operand.varies then
    fetch_ahead(${operand} + (${operand}_row + first + ${tile.block_rows} * ${stride(operand, "x")}));
%     end
%   end
% end
% local vector_start = "max(min(column + 16 * v, job.result.columns - 16), 0)"
% -- The kernel opens with the tile's first_row and first_column.
% tile_kernel({}, function()
    ${SUM} packed[${tile.rows * pitch}] __attribute__((aligned(64)));
    ${SUM16} panel[4][${tile.k + 1}], sums[${tile.rows * tile.columns // 16}];
    int input_at[${tile.rows}], top[${tile.rows}], left[${tile.rows}];
    int ${listed(beside_results(), ("@_rows[%d]"):format(tile.rows))};
    int input_shifts[${tile.k}], weights_shifts[${tile.k}], contiguous[${tile.k}];
    int channels_left[${tile.k}], downs[${tile.k}], rights[${tile.k}];
    bool is_read_in_place[${tile.rows // tile.block_rows}], is_blank[${tile.rows // tile.block_rows}];
    % include("product/bound_tile.cl", { block_rows = tile.block_rows, extra_rows = 0, depth = "job.result.k",
    %   most_k = tile.k, k_lanes = 16 })
    % include("product/locate_rows.cl", { input = input, count = "padded_rows" })
% if may_skip_packing then
    // A copy pays only for padding, and for scattered values that several panels read. The blocks at the ends may fill
    // a panel or go in pairs, which takes packed rows.
    const int width = end_column - first_column;
    for (int block = 0; block < padded_rows / ${tile.block_rows}; block++) {
        const bool is_end = block == 0 || (block + 1) * ${tile.block_rows} > rows;
        is_read_in_place[block] = width < 64 || (!is_end && (width == 64 || ${stride(input, "column")} == 1));
        for (int i = block * ${tile.block_rows}; i < (block + 1) * ${tile.block_rows}; i++) {
            is_read_in_place[block] &= ${has_whole_window()};
        }
    }
% end
    for (int k_start = 0; k_start < job.result.k; k_start += block_k) {
        const int count = min(block_k, job.result.k - k_start);
        int breaks = 0;
        for (int at = count - 1; at >= 0; at--) {
            const int k = k_start + at;
            % include("product/locate_k.cl", {})
            input_shifts[at] = input_shift;
            weights_shifts[at] = weights_shift;
            contiguous[at] = at + 1 < count && input_shifts[at + 1] == input_shift + 1 ? contiguous[at + 1] + 1 : 1;
            breaks += contiguous[at] == 1;
        % if has_window then
            channels_left[at] = job.channels - channel;
            downs[at] = down;
            rights[at] = right;
        % end
        }
        const bool is_mostly_contiguous = breaks * 6 <= count;
        % if has_window then
        %   include("product/find_blanks.cl", { tile = tile })
        % end
        % include("product/pack_input.cl", { input = input, pitch = pitch, tile = tile,
        %   may_skip = may_skip_packing })
        for (int column = first_column; column < end_column; column += 64) {
            const int vectors = min((end_column - column + 15) / 16, 4);
            % include("product/open_panel.cl", { inputs = inputs, tile = tile, vector_start = vector_start })
            % if has_window then
            ${SUM16} blank_sums[4];
            bool has_blank_sums = false;
            % end
            for (int i = 0; i < padded_rows; i += ${tile.block_rows}) {
                ${SUM16} *const own = sums + (blocks > 1 ? (column - first_column) / 64 * ${4 * tile.rows} + 4 * i : 0);
                % include("product/multiply_panel.cl", { weights = weights, tile = tile, pitch = pitch,
                %   may_skip_packing = may_skip_packing })
#pragma nounroll
                for (int v = 0; v < vectors && k_start + count == job.result.k; v++) {
                    const int first = ${vector_start};
                    if (takes_vectors) {
                        % each_row(function()
                        %   fetch_next_block()
                        %   put("*sum", "first", 16)
                        % end)
                        continue;
                    }
                    % each_row(function()
#pragma clang loop vectorize(disable) unroll(disable)
                    for (int lane = 0; lane < min(job.result.columns, 16); lane++) {
                        % put(("((const %s *)sum)[lane]"):format(SUM), "first + lane", 1)
                    }
                    % end)
                }
            }
        }
    }
% end)

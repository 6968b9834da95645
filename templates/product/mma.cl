// A work-group takes ${tile.rows} by ${tile.columns} sums, ${tile.k} of k at a time, with mma.sync. Each warp has
// ${tile.warp_rows} by ${tile.warp_columns} of them. Some of ${tile.buffers} buffers of local memory fill while another
// is multiplied.
% takes(tile, group, lanes, is_k_major)
% local input, weights = loaders({ rows = tile.rows, columns = tile.columns, k = tile.k, lanes = lanes,
%   threads = group, is_k_major = is_k_major, deals_columns = has_bytes,
%   copy = ptx(tile.columns < 64 and "copy_cached_chunk" or "copy_chunk") })
% local buffer_chunks, ahead = (tile.rows + tile.columns) * tile.k // lanes, tile.buffers - 1
% local down, across = tile.warp_rows // 16, tile.warp_columns // 16
% local result_chunks = has_bytes and 0 or tile.rows * (tile.columns // 8 + 1)
% local chunks = math.max(tile.buffers * buffer_chunks, result_chunks)
% -- The kernel opens with the work-item's number `self`, and the tile's first_row, first_column and split.
% tile_kernel({ bands = true }, function()
    local uint4 memory[${chunks}] __attribute__((aligned(16)));
    const int lane = self % 32;
    const int warp_row = self / ${32 * tile.columns // tile.warp_columns} * ${tile.warp_rows};
    const int warp_column = self / 32 % ${tile.columns // tile.warp_columns} * ${tile.warp_columns};
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    % include("product/open_loader.cl", { loader = input })
    % include("product/open_loader.cl", { loader = weights })
    % include("product/warm_epilogue.cl", { tile = tile, group = group })
    ${SUM} sums[${down}][${2 * across}][4];
#pragma unroll
    for (int i = 0; i < ${2 * down}; i++) {
#pragma unroll
        for (int j = 0; j < ${2 * across}; j++) {
            sums[i / 2][j][i % 2 * 2] = sums[i / 2][j][i % 2 * 2 + 1] = 0;
        }
    }

% if input_zero then
    // The sums of a row of zero points, and of a column of ones. zero_terms.cl says why.
    const uint4 zero_row = (uchar)${input_zero} * 0x1010101u;
    int column_terms[${2 * across}][4] = {{0}}, row_sums[${down}][4] = {{0}}, terms = 0;
% end

    // The first turns only fetch.
    int filled = 0, used = ${tile.buffers - ahead};
#pragma nounroll
    for (int k_start = k_begin; k_start < k_end + ${ahead * tile.k}; k_start += ${tile.k}) {
        AWAIT_COPIES(${ahead - 1});
        % include("product/apply_prologue.cl", { loader = input, start = ("k_start - %d"):format(ahead * tile.k),
        %   chunk = input.own_chunk("memory + used * " .. buffer_chunks) })
        barrier(CLK_LOCAL_MEM_FENCE);
        if (k_start < k_end) {
            local uint4 *buffer = memory + filled * ${buffer_chunks};
            % include("product/fetch.cl", { loader = input })
            % include("product/fetch.cl", { loader = weights })
        }
        commit_copies();
        filled = filled + 1 < ${tile.buffers} ? filled + 1 : 0;

        if (k_start >= k_begin + ${ahead * tile.k}) {
            local const uint4 *buffer = memory + used * ${buffer_chunks};
#if ${has_ptx()}
#pragma unroll
            for (int step = 0; step < ${tile.k // lanes // 2}; step++) {
                uint4 values[${down}];
#pragma unroll
                for (int i = 0; i < ${down}; i++) {
                    values[i] =
                        load_fragments(${input.buffered("warp_row + i * 16 + (lane & 15)", "step * 2 + (lane >> 4)")});
                % if has_weights_zero then
                    mma(row_sums[i], values[i], (uint2)0x1010101);
                % end
                }
                % if has_weights_zero then
                terms += 32;
                % end
#pragma unroll
                for (int j = 0; j < ${across}; j++) {
                % if is_k_major then
                %   local line = "warp_column + j * 16 + (lane & 7) + (lane >> 4) * 8"
                    const uint4 pair = load_fragments(${weights.buffered(line, "step * 2 + (lane >> 3 & 1)")});
                % else
                %   local chunk = "warp_column / 8 + j * 2 + (lane >> 4)"
                    const uint4 pair = load_transposed(${weights.buffered("step * 16 + (lane & 15)", chunk)});
                % end
                % if input_zero then
                    mma(column_terms[2 * j], zero_row, pair.lo);
                    mma(column_terms[2 * j + 1], zero_row, pair.hi);
                % end
#pragma unroll
                    for (int i = 0; i < ${down}; i++) {
                        mma(sums[i][2 * j], values[i], pair.lo);
                        mma(sums[i][2 * j + 1], values[i], pair.hi);
                    }
                }
            }
#else
            % include("product/emulate_mma.cl", { tile = tile, input = input, weights = weights })
#endif
        }
        used = used + 1 < ${tile.buffers} ? used + 1 : 0;
    }

% if has_bytes then
%   local column_of = "first_column + warp_column + j * 32 + (lane & 3) * 8"
%   local function eight(pattern)
%     return build(types.i32, 8, function(at) return pattern:format(at // 2, at % 2) end)
%   end
    int8 block[${2 * down}][${across // 2}];
#pragma unroll
    for (int j = 0; j < ${across // 2}; j++) {
%   if has_weights_zero then
        const int8 zeros = ${weights_zero(column_of, 8)};
%   end
#pragma unroll
        for (int i = 0; i < ${2 * down}; i++) {
            block[i][j] = ${eight("sums[i / 2][4 * j + %d][i %% 2 * 2 + %d]")};
%   if input_zero then
            block[i][j] -= ${eight("column_terms[4 * j + %d][%d]")};
%   end
%   if has_weights_zero then
            block[i][j] -= zeros * (row_sums[i / 2][i % 2 * 2] - terms * ${input_zero});
%   end
        }
    }
    % include("product/put_block.cl", { sums = "block", rows = 2 * down, vectors = across // 2, lanes = 8,
    %   row_of = "first_row + warp_row + i * 8 + (lane >> 2)", column_of = column_of })
    // PoCL miscompiles branches after the last barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
% else
    % include("product/put_fragments.cl", { tile = tile, group = group })
% end
% end)

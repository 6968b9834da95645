// A work-group takes ${tile.rows} by ${tile.columns} sums, ${tile.k} of k at a time, with wgmma. Each four warps have
// 64 rows of them. Some of ${tile.buffers} buffers of local memory fill while others are multiplied.
% takes(tile, group, is_k_major)
% local input, weights = loaders({ rows = tile.rows, columns = tile.columns, k = tile.k, lanes = 8, threads = group,
%   is_k_major = is_k_major, copy = ptx("copy_chunk"), gathers_in_place = true })
% local buffer_chunks, ahead = (tile.rows + tile.columns) * tile.k // 8, tile.buffers - 1 - tile.lag
% local sum_count, kind = tile.columns // 2, input.operand.type.name
% local function fetch_buffer()
        if (k_start < k_end) {
            local uint4 *buffer = memory + filled * ${buffer_chunks};
            % include("product/fetch.cl", { loader = input })
            % include("product/fetch.cl", { loader = weights })
        }
        commit_copies();
        filled = filled + 1 < ${tile.buffers} ? filled + 1 : 0;
% end
% local chunks = math.max(tile.buffers * buffer_chunks, tile.rows * (tile.columns // 8 + 1)) -- Results use it too.
% -- The kernel opens with the work-item's number `self`, and the tile's first_row, first_column and split.
% tile_kernel({ bands = true }, function()
    local uint4 memory[${chunks}] __attribute__((aligned(1024)));
    const int lane = self % 32, warp_row = self / 32 * 16, warp_column = 0;
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    % include("product/open_loader.cl", { loader = input })
    % include("product/open_loader.cl", { loader = weights })
    % include("product/warm_epilogue.cl", { tile = tile, group = group })
    float sums[1][${tile.columns // 8}][4];
#pragma unroll
    for (int i = 0; i < 2; i++) {
#pragma unroll
        for (int j = 0; j < ${tile.columns // 8}; j++) {
            sums[0][j][2 * i] = sums[0][j][2 * i + 1] = 0;
        }
    }

    // The first turns only fetch.
    int filled = 0, used = ${tile.buffers - ahead};
#pragma nounroll
    for (int k_start = k_begin; k_start < k_end + ${ahead * tile.k}; k_start += ${tile.k}) {
        AWAIT_COPIES(${ahead - 1});
        % include("product/apply_prologue.cl", { loader = input, start = ("k_start - %d"):format(ahead * tile.k),
        %   chunk = input.own_chunk("memory + used * " .. buffer_chunks) })
#if ${has_ptx()}
        __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        % -- With a lag, the last turn's products are still running, so they hide the fetch. Otherwise this turn's do.
        % if tile.lag > 0 then
        %   fetch_buffer()
        % end
        if (k_start >= k_begin + ${ahead * tile.k}) {
            local const uint4 *buffer = memory + used * ${buffer_chunks};
#if ${has_ptx()}
            // A descriptor holds a tile's swizzle, the distances between its groups of eight lines and between its
            // panels, and its address, all in chunks.
            const ulong layout = 1UL << 62 | 64UL << 32 | ${tile.k * 8}UL << 16;
            const ulong values = layout | (uint)(size_t)(${input.buffered("warp_row & ~63", 0)}) >> 4 & 0x3fff;
            const ulong weights = layout | (uint)(size_t)(${weights.buffered(0, 0)}) >> 4 & 0x3fff;
            __asm__ volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
            for (int k16 = 0; k16 < ${tile.k // 16}; k16++) {
                __asm__ volatile("wgmma.mma_async.sync.aligned.m64n${tile.columns}k16.f32.${kind}.${kind} {"
                % for first = 0, sum_count - 1, 16 do
                    "${each(16, function(at) return "%" .. first + at end)}${first + 16 < sum_count and ", " or ""}"
                % end
                    "}, %${sum_count}, %${sum_count + 1}, 1, 1, 1, 0, ${is_k_major and 0 or 1};"
                    : ${each(sum_count, function(at) return ('"+f"(sums[0][%d][%d])'):format(at // 4, at % 4) end)}
                    : "l"(values + k16 * 2), "l"(weights + k16 * ${is_k_major and 2 or 128}));
            }
            __asm__ volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#else
            % include("product/emulate_mma.cl", { tile = tile, input = input, weights = weights })
#endif
        }
        % if tile.lag == 0 then
        %   fetch_buffer()
        % end
#if ${has_ptx()}
        __asm__ volatile("wgmma.wait_group.sync.aligned ${tile.lag};" ::: "memory");
#endif
        used = used + 1 < ${tile.buffers} ? used + 1 : 0;
    }

#if ${has_ptx()}
    // No sum may be read before the last products have finished.
    __asm__ volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (int i = 0; i < 2; i++) {
#pragma unroll
        for (int j = 0; j < ${tile.columns // 8}; j++) {
            ${hide_registers(2, "sums[0][j][2 * i + #]", { floats = true, stays = true })};
        }
    }
#endif
    % include("product/put_fragments.cl", { tile = tile, group = group })
% end)

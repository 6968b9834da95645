// One row times a matrix. Work-items share each column's k, and join their sums in local memory.
% takes(inputs, lanes, tile, is_k_major)
% local input, weights, V = inputs[1], inputs[2], sum_type(lanes)
% -- Writes `body(load)` twice, so that aligned loads have no branch between them.
% local function by_alignment(is_aligned, body)
    if (${is_aligned}) {
        % body(function(operand, offset) return widened_at(operand, offset, lanes) end)
    } else {
        % body(function(operand, offset)
        %   return widened(("vload%d(0, %s + (%s))"):format(lanes, operand, offset), operand, lanes)
        % end)
    }
% end
% local function finish(column)
    const int image = 0, y = 0, x = 0;
    % include("product/put_sum.cl", { row = 0, column = column, total = "total" })
% end
% tile_kernel({}, function()
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
% if not is_k_major then
    // The matrix is contiguous along its rows. A last vector of columns overlaps the one before it.
    enum { VECTORS = ${tile.columns // lanes}, SLICES = (GROUP + VECTORS - 1) / VECTORS };
    local ${V} shared[SLICES * VECTORS];
    for (int slot = self; slot < SLICES * VECTORS; slot += GROUP) {
        const int column = min(first_column + slot % VECTORS * ${lanes}, job.result.columns - ${lanes});
        ${V} sums = 0;
        % by_alignment(("column %% %d == 0 && %s"):format(lanes, is_aligned(weights, lanes, { "channel" })),
        %   function(load)
#pragma unroll 8
        for (int k = k_begin + slot / VECTORS; k < k_end; k += SLICES) {
            const ${V} value = ${widened_at(input, "k * " .. stride(input, "column"), 1)};
            const ${V} weights = ${load(weights, "column + k * " .. stride(weights, "channel"))};
            sums = ${multiply_add("value", "weights", "sums", lanes)};
        }
        % end)
        shared[slot] = sums;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = self; slot < ${tile.columns}; slot += GROUP) {
        const int column = min(first_column + slot / ${lanes} * ${lanes}, job.result.columns - ${lanes}) +
            slot % ${lanes};
        ${SUM} total = 0;
#pragma unroll 16
        for (int slice = 0; slice < SLICES; slice++) {
            total += ((local const ${SUM} *)shared)[slice * ${tile.columns} + slot];
        }
        % finish("column")
    }
% else
    // The matrix is contiguous along k.
    enum { THREADS = GROUP < ${tile.column_threads} ? GROUP : ${tile.column_threads} };
    local ${SUM} shared[GROUP];
    const int column = min(first_column + self / THREADS, last_column);
    const int from = column * ${stride(weights, "column")};
    const int whole_end = k_begin + (k_end - k_begin) / ${lanes} * ${lanes};
    ${V} sums = 0;
    % by_alignment(("%s && (size_t)in1 %% %d == 0"):format(is_aligned(weights, lanes, { "column" }),
    %   lanes * input.size),
    %   function(load)
#pragma unroll 4
    for (int k = k_begin + self % THREADS * ${lanes}; k < whole_end; k += THREADS * ${lanes}) {
        const ${V} weights = ${nbits and nbits.weights("column", "k", lanes) or load(weights, "from + k")};
        sums = ${multiply_add(load(input, "k"), "weights", "sums", lanes)};
    }
    % end)
    ${SUM} total = ${sum_of("sums", lanes)};
    for (int k = whole_end + self % THREADS; k < k_end; k += THREADS) {
        total = ${multiply_add(widened_at(input, "k", 1), k_major_weights("column", "k", 1), "total", 1)};
    }
    shared[self] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self % THREADS == 0) {
        for (int other = 1; other < THREADS; other++) {
            total += shared[self + other];
        }
        % finish("column")
    }
% end
    barrier(CLK_LOCAL_MEM_FENCE);
% end)

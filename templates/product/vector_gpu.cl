// One row times a matrix. Work-items share each column's terms, and join their sums in local memory.
% takes(inputs, lanes, run, tile, variant)
% local input, weights, V = inputs[1], inputs[2], vector(types.f32, lanes)
% -- Writes `body(load)` twice, so that aligned loads have no branch between them.
% local function by_alignment(is_aligned, body)
    if (${is_aligned}) {
        % body(function(operand, offset) return floats_at(operand, offset, lanes) end)
    } else {
        % body(function(operand, offset)
        %   return decode(("vload%d(0, %s + (%s))"):format(lanes, operand, offset), element, lanes)
        % end)
    }
% end
% local function finish(column)
    const int image = 0, y = 0, x = 0;
    % include("product/put_sum.cl", { row = 0, column = column, total = "total" })
% end
% tile_kernel({}, function()
    % include("product/part_range.cl", {})
% if variant == 1 then
    // The matrix is contiguous along its rows. A last vector of columns overlaps the one before it.
    enum { VECTORS = ${tile // lanes}, SLICES = (GROUP + VECTORS - 1) / VECTORS };
    local ${V} shared[SLICES * VECTORS];
    for (int slot = self; slot < SLICES * VECTORS; slot += GROUP) {
        const int column = min(first_column + slot % VECTORS * ${lanes}, job.result.columns - ${lanes});
        ${V} sums = 0;
        % by_alignment(("column %% %d == 0 && %s"):format(lanes, is_aligned(weights, lanes, { "channel" })),
        %   function(load)
#pragma unroll 8
        for (int term = first_term + slot / VECTORS; term < end_term; term += SLICES) {
            const ${V} value = ${floats_at(input, "term * " .. stride(input, "column"), 1)};
            const ${V} weights = ${load(weights, "column + term * " .. stride(weights, "channel"))};
            sums = ${multiply_add("value", "weights", "sums", lanes)};
        }
        % end)
        shared[slot] = sums;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = self; slot < ${tile}; slot += GROUP) {
        const int column = min(first_column + slot / ${lanes} * ${lanes}, job.result.columns - ${lanes}) +
            slot % ${lanes};
        float total = 0;
        for (int slice = 0; slice < SLICES; slice++) {
            total += ((local const float *)shared)[slice * ${tile} + slot];
        }
        % finish("column")
    }
% else
    // The matrix is contiguous along the sum.
    enum { TEAM = GROUP < ${run} ? GROUP : ${run} };
    local float shared[GROUP];
    const int column = min(first_column + self / TEAM, last_column);
    const int from = column * ${stride(weights, "column")};
    const int whole_end = first_term + (end_term - first_term) / ${lanes} * ${lanes};
    ${V} sums = 0;
    % by_alignment(("%s && (size_t)in1 %% %d == 0"):format(is_aligned(weights, lanes, { "column" }),
    %   lanes * input.size),
    %   function(load)
#pragma unroll 4
    for (int term = first_term + self % TEAM * ${lanes}; term < whole_end; term += TEAM * ${lanes}) {
        sums = ${multiply_add(load(input, "term"), load(weights, "from + term"), "sums", lanes)};
    }
    % end)
    float total = ${sum_of("sums", lanes)};
    for (int term = whole_end + self % TEAM; term < end_term; term += TEAM) {
        total = ${multiply_add(floats_at(input, "term", 1), floats_at(weights, "from + term", 1), "total", 1)};
    }
    shared[self] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self % TEAM == 0) {
        for (int other = 1; other < TEAM; other++) {
            total += shared[self + other];
        }
        % finish("column")
    }
% end
    barrier(CLK_LOCAL_MEM_FENCE);
% end)

// Each of four warps takes 16 queries, whose scores never leave its registers. One buffer of keys and values fills
// while the other is multiplied. A work-item has parts of two rows, which are 8 apart.
% takes(inputs, columns)
% local queries, keys, values = inputs[1], inputs[2], inputs[3]
% local per_line, block = columns // 8, math.min(4096 // columns, 64)
% local half_buffer = block * per_line
% -- The queries wait in the second buffer, unless they need the first too.
% local query_place = columns > 128 and "memory" or "memory + " .. 2 * half_buffer
% local function fetch(target, lines, operand, first, end_row, width)
%   local name = use("fetch_rows", "attention/fetch_rows.cl", { per_line = per_line })
    ${name}(${target}, ${lines}, ${operand}, ${first}, ${end_row}, ${width}, ${stride(operand, "x")},
        ${stride(operand, "column")});
% end
% local function fetch_buffer(buffer, first)
%   fetch(buffer, block, keys, first, "end_key", "job.head_dim")
%   fetch(("%s + %d"):format(buffer, half_buffer), block, values, first, "end_key", "job.result.columns")
    commit_copies();
% end
% local function place(base, line, chunk, lines)
%   return ("%s + swizzled(%s, %s, %d, %d)"):format(base, line, chunk, per_line, lines)
% end
% local function unrolled(name, count, body)
#pragma unroll
    for (int ${name} = 0; ${name} < ${count}; ${name}++) {
        % body()
    }
% end
% -- Each is ARRAY[j][at], in the row `at / 2`.
% local function each_element(count, body)
%   unrolled("j", count, function() unrolled("at", 4, body) end)
% end
% ptx("mma")
% attention_kernel({}, function()
#if !${has_ptx()}
#error "it needs NVIDIA's tensor cores"
#endif
    local uint4 memory[${math.max(4 * half_buffer, 64 * (per_line + 1))}];
    const int lane = self % 32, warp_row = self / 32 * 16;
    const int own_row = warp_row + (lane >> 2);
    % fetch(query_place, 64, queries, "first_row", "job.result.rows", "job.head_dim")
% if columns > 128 then
    commit_copies();
% else
    % fetch_buffer("memory", "first_key")
% end
    AWAIT_COPIES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 fragments[${columns // 16}];
    % unrolled("k16", columns // 16, function()
    const int line = warp_row + (lane & 15), chunk = k16 * 2 + (lane >> 4);
    fragments[k16] = load_fragments(${place(query_place, "line", "chunk", 64)});
    % end)
% if columns > 128 then
    barrier(CLK_LOCAL_MEM_FENCE);
    % fetch_buffer("memory", "first_key")
% end
    // Four lanes share each sum of weights.
    float sums[${per_line}][4], running_max[2] = {${each(2, first_max())}};
    float running_sum[2] = {${each(2, first_sum .. " / 4")}};
    % each_element(per_line, function()
    sums[j][at] = 0;
    % end)
#pragma nounroll
    for (int start = first_key, used = 0; start < end_key; start += ${block}, used ^= ${2 * half_buffer}) {
        AWAIT_COPIES(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (start + ${block} < end_key) {
            % fetch_buffer(("memory + (used ^ %d)"):format(2 * half_buffer), "start + " .. block)
        }
        if (first_row + warp_row > last_row) {
            continue;
        }
% if mask then
        // With no branch between them, these loads wait together, and behind the products.
        ${has_bool_mask and "int" or "float"} masks[${block // 8}][4];
        % each_element(block // 8, function()
        const int query = min(first_row + own_row + at / 2 * 8, last_row);
        const int key = min(start + j * 8 + (lane & 3) * 2 + at % 2, keys - 1);
        masks[j][at] = ${mask_at("query", "key")};
        % end)
% end
        float scores[${block // 8}][4];
        % each_element(block // 8, function()
        scores[j][at] = 0;
        % end)
        % unrolled("k16", columns // 16, function() unrolled("j", block // 16, function()
        const int line = j * 16 + (lane & 7) + (lane >> 4) * 8, chunk = k16 * 2 + (lane >> 3 & 1);
        const uint4 pair = load_fragments(${place("memory + used", "line", "chunk", block)});
        mma(scores[2 * j], fragments[k16], pair.lo);
        mma(scores[2 * j + 1], fragments[k16], pair.hi);
        % end) end)
        if (${has_plain_scores and ("start + %d >= min(first_row + latest + 1, keys)"):format(block - 1) or "true"}) {
            % each_element(block // 8, function()
            const int query = min(first_row + own_row + at / 2 * 8, last_row);
            const int key = start + j * 8 + (lane & 3) * 2 + at % 2;
            scores[j][at] = ${score("scores[j][at]", "query", "key", nil, mask and "masks[j][at]")};
            % end)
        } else {
            % each_element(block // 8, function()
            scores[j][at] *= scale;
            % end)
        }
        float new_max[2] = {running_max[0], running_max[1]}, base[2], rescale[2];
        % each_element(block // 8, function()
        new_max[at / 2] = fmax(new_max[at / 2], scores[j][at]);
        % end)
        % unrolled("i", 2, function()
        new_max[i] = fmax(new_max[i], ${shuffle_xor("new_max[i]", 1)});
        new_max[i] = fmax(new_max[i], ${shuffle_xor("new_max[i]", 2)});
        base[i] = ${base_of("new_max[i]", 1)};
        rescale[i] = ${exponential("running_max[i] - base[i]", 1)};
        running_max[i] = new_max[i];
        running_sum[i] *= rescale[i];
        % end)
        % each_element(per_line, function()
        sums[j][at] *= rescale[at / 2];
        % end)
        % each_element(block // 8, function()
        scores[j][at] = ${exponential("scores[j][at] - base[at / 2]", 1)};
        running_sum[at / 2] += scores[j][at];
        % end)
        % unrolled("k16", block // 16, function()
        const float *left = scores[2 * k16], *right = scores[2 * k16 + 1];
        const uint4 weights = (uint4)(pack_pair(left[0], left[1]), pack_pair(left[2], left[3]),
            pack_pair(right[0], right[1]), pack_pair(right[2], right[3]));
        %   unrolled("j", columns // 16, function()
        const int line = k16 * 16 + (lane & 15), chunk = j * 2 + (lane >> 4);
        const uint4 pair = load_transposed(${place("memory + used + " .. half_buffer, "line", "chunk", block)});
        mma(sums[2 * j], weights, pair.lo);
        mma(sums[2 * j + 1], weights, pair.hi);
        %   end)
        % end)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    % unrolled("i", 2, function()
    running_sum[i] += ${shuffle_xor("running_sum[i]", 1)};
    running_sum[i] += ${shuffle_xor("running_sum[i]", 2)};
    const float gain = ${weighted(1, "running_sum[i]", 1)};
    %   unrolled("j", per_line, function()
    ((local uint *)(memory + (own_row + i * 8) * ${per_line + 1} + j))[lane & 3] =
        pack_pair(sums[j][2 * i] * gain, sums[j][2 * i + 1] * gain);
    %   end)
    %   if guard == "nan" then
    if (${has_nan_weights("running_sum[i]")} && first_row + own_row + i * 8 <= last_row) {
#pragma nounroll
        for (int column = (lane & 3) * 2; column <= last_column; column += 8) {
            ((local uint *)(memory + (own_row + i * 8) * ${per_line + 1}))[column / 2] =
                pack_pair(${weighed_by_zero("column")}, ${weighed_by_zero("min(column + 1, last_column)")});
        }
    }
    %   end
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool takes_vectors = ${takes_vectors(8)};
    const int column = self % ${per_line} * 8;
    for (int own = self / ${per_line}; own < min(job.result.rows - first_row, 64) && column <= last_column; own +=
        GROUP / ${per_line}) {
        local const uint4 *chunk = memory + own * ${per_line + 1} + column / 8;
        const int query = first_row + own;
        % find_query("query")
        if (takes_vectors) {
            % put_stored("as_ushort8(*chunk)", "column", 8)
            continue;
        }
#pragma nounroll
        for (int at = 0; at < min(job.result.columns - column, 8); at++) {
            % put_stored("((local const ushort *)chunk)[at]", "column + at", 1)
        }
    }
% end)

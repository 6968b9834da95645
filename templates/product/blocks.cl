// A work-item takes a tile of up to ${run} by ${tile}, up to ${depth} terms at a time. It packs those of its rows, and
// then those of each panel of 64 columns in turn. A last vector of columns overlaps the one before it.
% takes(inputs, run, tile, unroll, depth)
% local input, weights, pitch = inputs[1], inputs[2], depth + 16
% local function multiply(vectors)
%   local name = use("multiply_by_" .. vectors, "product/block_product.cl",
%     { rows = unroll, vectors = vectors, pitch = pitch, depth = depth })
            ${name}(packed + i * ${pitch}, panel[v], own + v, count, start == 0, later, later_stride);
% end
% local function each_row(body)
#pragma nounroll
    for (int done = i; done < min(i + ${unroll}, rows); done++) {
        const float16 *sum = own + (done - i) * 4 + v;
%   for _, operand in ipairs(beside_results()) do
        const int ${operand}_row = ${operand}_rows[done];
%   end
        % body()
    }
% end
% local vector_start = "max(min(column + 16 * v, job.result.columns - 16), 0)"
% tile_kernel({}, function()
    float packed[${run * pitch}] __attribute__((aligned(64)));
    float16 panel[4][${depth + 1}], sums[${run * tile // 16}];
    int input_at[${run}], top[${run}], left[${run}], ${listed(beside_results(), ("@_rows[%d]"):format(run))};
    int input_shifts[${depth}], weight_shifts[${depth}], runs[${depth}];
    int channels_left[${depth}], downs[${depth}], rights[${depth}];
    const int rows = min(job.result.tile_rows, job.result.rows - first_row);
    const int padded_rows = (rows + ${unroll - 1}) / ${unroll} * ${unroll};
    const int end_column = min(first_column + job.result.tile_columns, job.result.columns);
    const int blocks = (job.result.terms + ${depth - 1}) / ${depth};
    const int block_terms = ((job.result.terms + blocks - 1) / blocks + 15) & ~15;
    const bool takes_vectors = ${takes_vectors(16)};
    const int out_ahead = ${unroll} * ${stride("out", "x")};
    for (int i = 0; i < padded_rows; i++) {
        const int row = min(first_row + i, last_row);
        % split_row("row")
        top[i] = y * job.y.stride - job.y.before;
        left[i] = x * job.x.stride - job.x.before;
        input_at[i] = image * ${stride(input, "image")} + top[i] * ${stride(input, "y")} +
            left[i] * ${stride(input, "x")};
        % for _, operand in ipairs(beside_results()) do
        ${operand}_rows[i] = ${row_offset(operand)};
        % end
    }
    for (int start = 0; start < job.result.terms; start += block_terms) {
        const int count = min(block_terms, job.result.terms - start);
        int breaks = 0;
        for (int at = count - 1; at >= 0; at--) {
            const int term = start + at;
            % include("product/split_term.cl", { term = "term" })
            input_shifts[at] = input_shift;
            weight_shifts[at] = weight_shift;
            runs[at] = at + 1 < count && input_shifts[at + 1] == input_shift + 1 ? runs[at + 1] + 1 : 1;
            breaks += runs[at] == 1;
        % if has_window then
            channels_left[at] = job.channels - channel;
            downs[at] = down;
            rights[at] = right;
        % end
        }
        const bool has_runs = breaks * 6 <= count;
        % include("product/pack_input.cl", { input = input, pitch = pitch })
        for (int column = first_column; column < end_column; column += 64) {
            const int vectors = min((end_column - column + 15) / 16, 4);
            if (${stride(weights, "column")} == 1 && job.result.columns >= 16) {
                for (int term = 0; term < count; term++) {
#pragma unroll
                    for (int v = 0; v < 4; v++) {
                        if (v < vectors) {
                            panel[v][term] = ${floats_at(weights, "weight_shifts[term] + " .. vector_start, 16)};
                        }
                    }
                }
            } else {
                for (int lane = 0; lane < vectors * 16; lane++) {
                    const int v = lane / 16;
                    const int from = min(${vector_start} + lane % 16, last_column) * ${stride(weights, "column")};
#pragma clang loop vectorize(disable) unroll(disable)
                    for (int term = 0; term < count; term++) {
                        ((float *)(panel[v] + term))[lane % 16] =
                            ${floats_at(weights, "from + weight_shifts[term]", 1)};
                    }
                }
            }
            const long by_term = ${stride(weights, "channel")};
            global const char *next_panel = (global const char *)(in2 +
                (column + 64 < end_column ? start * by_term + column + 64 : (start + count) * by_term + first_column));
            for (int i = 0; i < padded_rows; i += ${unroll}) {
                float16 *const own = sums + (blocks > 1 ? (column - first_column) / 64 * ${4 * run} + 4 * i : 0);
                global const char *later = next_panel + min(i / ${unroll}, ${weights.size}) * 64;
                const long later_stride = i <= ${weights.size * unroll} ? by_term * ${weights.size} : 0;
                int v = 0;
#ifdef __AVX512F__
                if (vectors == 4) {
                    % multiply(4)
                    v = 4;
                } else if (vectors >= 2) {
                    % multiply(2)
                    v = 2;
                }
#endif
#pragma nounroll
                for (; v < vectors; v++) {
                    % multiply(1)
                }
#pragma nounroll
                for (v = 0; v < vectors && start + count == job.result.terms; v++) {
                    const int first = ${vector_start};
                    if (takes_vectors) {
                        % each_row(function()
                        fetch_ahead(out + (out_row + first + out_ahead));
                        %   put("*sum", "first", 16)
                        % end)
                        continue;
                    }
                    % each_row(function()
#pragma clang loop vectorize(disable) unroll(disable)
                    for (int lane = 0; lane < min(job.result.columns, 16); lane++) {
                        % put("((const float *)sum)[lane]", "first + lane", 1)
                    }
                    % end)
                }
            }
        }
    }
% end)

// A work-item takes up to 16 queries that share their keys, and a part of the keys, 64 at a time.
% takes(inputs, columns)
% local queries, keys, values = inputs[1], inputs[2], inputs[3]
% local function unrolled(count, body)
#pragma unroll
    for (int j = 0; j < ${count}; j++) {
        % body()
    }
% end
% local function turn(row, by_column, turns, body)
%   include("attention/each_turned.cl", { input = queries, row = row, by_column = by_column, turns = turns, member = 0,
%     threads = 1, body = body })
% end
% local function append(cache, row, turns)
%   turn(row, stride(inputs[5], "column"), turns, function(value, lanes)
%     local to = ("%s + past * %s + at"):format(cache, stride(cache, "x"))
    ${store(to, encode(value, types.f32, cache.type, lanes), cache.type, lanes)};
%   end)
% end
% -- Asks for some of the next block's lines, so that memory is busy while this block is computed.
% local function fetch_later(operand, vectors)
    for (int line = 0; line < lines_at_once; line++, later_${operand}++) {
        for (int v = 0; v < ${vectors}; v += ${4 // operand.size}) {
            fetch_ahead(${operand} + (long)min(later_${operand}, end - 1) * ${stride(operand, "x")} + 16 * v);
        }
    }
% end
% attention_kernel({ all_queries = true }, function()
    float16 packed[16][${columns // 16}], sums[16][${columns // 16}], running_sums[16];
    float running_maxima[16];
    const int rows = min(job.result.rows - first_row, 16);
    const int key_vectors = job.head_dim / 16, value_vectors = job.result.columns / 16;
    % include("attention/split_range.cl", {})
    for (int own = 0; own < rows; own++) {
        % locate_row("(first_row + own)")
        global const ${queries.storage} *const query = in1 + (${row_offset(queries)});
% if has_cache then
%   turn("query", stride(queries, "column"), "job.appends", function(value, lanes)
        *(${sum_type(lanes)} *)((float *)packed[own] + at) = ${value};
%   end)
% else
        for (int at = 0; at < job.head_dim; at++) {
            ((float *)packed[own])[at] =
                ${decode(("query[at * %s]"):format(stride(queries, "column")), queries.type, 1)};
        }
% end
        running_maxima[own] = split == 0 ? ${first_max("y")} : -INFINITY;
        running_sums[own] = split == 0 ? ${first_sum} / 16 : 0;
        for (int v = 0; v < ((value_vectors + 3) & ~3); v++) {
            sums[own][v] = 0;
        }
    }
% if has_cache then
    // Only the last part reads it. Work-groups of other queries may write the same bits.
    if (job.appends && (keys == 0 ? split == 0 : begin <= past && past < end)) {
        const int x = 0;
        % append(keys, "in5", "true")
        % append(values, ("(in5 + %s)"):format(stride(inputs[5], "image")), "false")
    }
% end
    for (int start = begin; start < end; start += 64) {
        const int count = min(end - start, 64), lines_at_once = (rows + 7) / rows;
        int later_${keys} = start + 64, later_${values} = start + 64;
        for (int own = 0; own < rows; own++) {
            % locate_row("(first_row + own)")
            float16 scores[4], maxima = running_maxima[own];
            for (int first = 0; first < count; first += 16) {
                float16 products[16];
#pragma nounroll
                for (int half_at = 0; half_at < 16; half_at += 8) {
                    % fetch_later(keys, "key_vectors")
                    float16 block[8];
                    global const ${keys.storage} *lines[8];
                    % unrolled(8, function()
                    block[j] = 0;
                    lines[j] = in2 + min(start + first + half_at + j, end - 1) * ${stride(keys, "x")};
                    % end)
                    for (int v = 0; v < key_vectors; v++) {
                        % unrolled(8, function()
                        %   local key = widened(load("lines[j] + 16 * v", keys.type, 16), keys, 16)
                        block[j] = ${multiply_add("packed[own][v]", key, "block[j]", 16)};
                        % end)
                    }
                    % unrolled(8, function()
                    products[half_at + j] = block[j];
                    % end)
                }
                const int16 key = start + first + ${lane_numbers(types.i32, 16)};
                float16 score = ${use("sums_of_16", "layer/sums_of_16.cl", {})}(products);
% if mask then
#pragma clang loop vectorize(disable) unroll(disable)
                for (int lane = 0; lane < min(count - first, 16); lane++) {
                    float *const one = (float *)&score + lane;
                    *one = ${score("*one", "x", "(start + first + lane)", "y")};
                }
                score = key < end ? score : (float16)-INFINITY;
% else
                score = key < end && ${sees("x", "key")} ? ${scaled("score", 16)} : (float16)-INFINITY;
% end
                scores[first / 16] = score;
                maxima = ${larger("maxima", "score")};
            }
            const float8 eight = ${larger("maxima.lo", "maxima.hi")};
            const float4 four = ${larger("eight.lo", "eight.hi")};
            const float2 two = ${larger("four.lo", "four.hi")};
            const float new_max = ${larger("two.lo", "two.hi")}, base = ${base_of("new_max", 1)};
            const float16 rescale = ${exponential("(float16)(running_maxima[own] - base)", 16)};
            running_maxima[own] = new_max;
            running_sums[own] *= rescale;
            for (int first = 0; first < count; first += 16) {
                scores[first / 16] = ${exponential("scores[first / 16] - base", 16)};
                running_sums[own] += scores[first / 16];
            }
            for (int v = 0; v < value_vectors; v += 4) {
                float16 block[4];
                int offsets[4];
                % unrolled(4, function()
                block[j] = sums[own][v + j] * rescale;
                offsets[j] = 16 * min(v + j, value_vectors - 1);
                % end)
                global const ${values.storage} *line = in3 + start * ${stride(values, "x")};
                for (int at = 0; at < count; at++, line += ${stride(values, "x")}) {
                    if (at % 8 == 0 && v == 0) {
                        % fetch_later(values, "value_vectors")
                    }
                    const float16 weight = ((const float *)scores)[at];
                    % unrolled(4, function()
                    %   local value = widened(load("line + offsets[j]", values.type, 16), values, 16)
                    block[j] = ${multiply_add("weight", value, "block[j]", 16)};
                    % end)
                }
                % unrolled(4, function()
                sums[own][v + j] = block[j];
                % end)
            }
        }
    }
    for (int own = 0; own < rows; own++) {
        const int row = first_row + own;
        const float total = ${sum_of("running_sums[own]", 16)};
#pragma clang loop vectorize(disable) unroll(disable)
        for (int column = 0; column < job.result.columns; column++) {
            % include("attention/put_part.cl", { row = "row", column = "column", running_max = "running_maxima[own]",
            %   sum = "((const float *)sums[own])[column]", running_sum = "total" })
        }
    }
% end)

// A work-item prepares its rows, and then takes 16 columns at a time. The last 16 overlap those before them.
% takes(elements, profile)
% local vectors = elements // 16
% local function values_at(k)
%   local name = use("gather_16", "matvec/gather_16.cl", {})
%   return ("%s(row_start, %s, %s)"):format(name, k, stride(input, "column"))
% end
% local function statistic(name, term)
    float16 ${name} = 0;
    for (int k = 0; k < job.result.k; k += 16) {
        const float16 values = ${values_at("k")};
        ${name} += ${term};
    }
% end
% -- Writes `body(kind)` for each way to multiply bytes that the processor may have.
% local function by_processor(body)
%   if quantises then
    if (${use("has_vnni", "product/has_vnni.cl", {})}(job.processor)) {
        % body("vnni")
    } else {
        % body("plain")
    }
%   else
%     body("plain")
%   end
% end
% for _, kind in ipairs(bits and { "plain", quantises and "vnni" or nil } or {}) do
%   local function dot(values, codes, sums)
%     local name = use("dot_" .. kind, "product/dot_cpu.cl", { kind = kind, weights = weights })
%     return ("%s(%s, %s, %s)"):format(name, values, codes, sums)
%   end
%   use("chunk_" .. kind, "matvec/chunk.cl", { lanes = 16, words = 1, kind = kind, dot = dot,
%     has_signed_codes = false })
% end
% local function sum_columns(kind)
%   local name = use("sum_columns_" .. kind, "matvec/sum_columns.cl",
%     { elements = elements, kind = kind, ahead = profile.prefetch_bytes })
%   local function arguments(index)
%     local matrix = ({ weights, scales, zeros })[index + 1]
%     return ("%s, %s"):format(column_of(matrix, "column"), stride(matrix, "column"))
%   end
    ${name}(prepared + own * chunks, job.result.k, ${each(zeros and 3 or scales and 2 or 1, arguments)}, sums + side);
% end
% tile_kernel({}, function()
    ${bits and "chunk" or "float16"} prepared[${limits.KILN_KEPT_ELEMENTS // elements}];
    const int chunks = (job.result.k + ${elements - 1}) / ${elements};
    const int rows = min(job.result.tile_rows, job.result.rows - first_row);
    for (int own = 0; own < rows; own++) {
        % locate_row("(first_row + own)")
        global const ${input.storage} *const row_start = in1 + (${row_offset(input)});
    % if norm_bias then
    %   statistic("total", "values")
    % end
    % if norm_scale then
        const float mean = ${norm_bias and sum_of("total", 16) .. " / job.result.k" or 0};
    %   statistic("squares", "(values - mean) * (values - mean)")
        const float gain = ${gain_of(sum_of("squares", 16))};
    % end
        for (int at = 0; at < chunks; at++) {
            float16 round0[${vectors}];
#pragma nounroll
            for (int v = 0; v < ${vectors}; v++) {
                const int k = min(at * ${elements}, job.result.k - ${elements}) + 16 * v;
                float16 values = ${values_at("k")};
    % if norm_scale then
                values = (values - mean) * gain * ${widened_at(norm_scale, "k", 16)};
    % end
    % if norm_bias then
                values += ${widened_at(norm_bias, "k", 16)};
    % end
                round0[v] = k < at * ${elements} ? (float16)0 : values;
            }
    % if bits then
            // Each lane gets the ${vectors} neighbours that one word of codes multiplies.
    %   local rounds = bits == 4 and 3 or 2
    %   for round = 1, rounds do
    %     local function part(at)
    %       local from, half = ("round%d"):format(round - 1), at < vectors // 2 and "even" or "odd"
    %       return ("(float16)(%s[%d].%s, %s[%d].%s)"):format(from, 2 * at % vectors, half, from, 2 * at % vectors + 1,
    %         half)
    %     end
            const float16 round${round}[] = {${each(vectors, part)}};
    %   end
    %   by_processor(function(kind)
            prepare_${kind}(round${rounds}, prepared + own * chunks + at);
    %   end)
    % else
            prepared[own * chunks + at] = round0[0];
    % end
        }
    }
    const bool takes_vectors = ${takes_vectors(16)};
    for (int next = first_column; next < min(first_column + job.result.tile_columns, job.result.columns); next += 16) {
        const int first = min(next, job.result.columns - 16);
        for (int own = 0; own < rows; own++) {
            float16 sums[2];
#pragma nounroll
            for (int side = 0; side < ${has_pairs and 2 or 1}; side++) {
                const int column = first + side * job.result.columns;
                % by_processor(sum_columns)
            }
            % locate_row("(first_row + own)")
            % find_rows()
            if (takes_vectors) {
                % put_sums("sums[0]", "sums[1]", "first", 16)
                continue;
            }
#pragma clang loop vectorize(disable) unroll(disable)
            for (int lane = 0; lane < 16; lane++) {
                % put_sums("((const float *)sums)[lane]", "((const float *)sums)[16 + lane]", "first + lane", 1)
            }
        }
    }
% end)

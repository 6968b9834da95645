// A team of work-items takes ${columns} columns, and each member a chunk of ${elements} of k, which is 16 bytes of
// each column. So a member prepares only its own part of the input, and all its loads are under way at once.
% takes(elements, columns)
% local results, has_squares = has_pairs and columns // 2 or columns, norm_scale and not norm_bias
% local sum_count = has_squares and columns + 1 or columns
% local function unrolled(name, count, body)
#pragma unroll
    for (int ${name} = 0; ${name} < ${count}; ${name}++) {
        % body()
    }
% end
% -- Fills NAME_raw[] with the stored vectors of a chunk of an aligned row.
% local function load_row(operand, row)
%   local own = as_operand(operand.name, operand.type, math.min(elements, 16 // operand.size))
%   for at = 0, elements // own.lanes - 1 do
    ${operand}_raw[${at}] = ${own:pack(own:load_aligned(("%s + k + %d"):format(row, at * own.lanes)))};
%   end
% end
% local function declare_row(operand)
%   local own = as_operand(operand.name, operand.type, math.min(elements, 16 // operand.size))
    ${own.carrier} ${operand}_raw[${elements // own.lanes}];
%   return own
% end
% -- Calls `body(value, at)` for each of those elements.
% local function each_of_row(operand, body)
%   local own = as_operand(operand.name, operand.type, math.min(elements, 16 // operand.size))
%   for first = 0, elements - 1, own.lanes do
    {
        const ${sum_type(own.lanes)} part =
            ${widened(own:unpack(("@_raw[%d]"):format(first // own.lanes)), operand, own.lanes)};
%     for at = 0, own.lanes - 1 do
        % body(lane("part", at, own.lanes), first + at)
%     end
    }
%   end
% end
% local function load_input()
%   local own = declare_row(input)
    if (has_vectors) {
        % load_row(input, "row_start")
    } else {
        % unrolled("v", elements // own.lanes, function()
        %   local element = ("row_start[(k + v * %d + #) * %s]"):format(own.lanes, stride(input, "column"))
        in1_raw[v] = ${own:pack(own:build(element))};
        % end)
    }
% end
% local function widen_input()
    float values[${elements}];
    % each_of_row(input, function(value, at)
    values[${at}] = ${value};
    % end)
% end
% local function each_chunk(body)
#pragma nounroll
    for (uint k = member * ${elements}; is_active && k < job.result.k; k += job.threads * ${elements}) {
        % body()
    }
% end
% -- Leaves each of the first `count` sums of a team as the PARTS numbers that `total` adds.
% local function share(count)
    barrier(CLK_LOCAL_MEM_FENCE);
    % unrolled("j", count, function()
    shared[j][self] = sums[j];
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = member / PARTS; is_active && j < ${count}; j += job.threads / PARTS) {
        local float *const own = shared[j] + leader + member % PARTS;
        float part = 0;
#pragma unroll 8
        for (int other = 0; other < job.threads; other += PARTS) {
            part += own[other];
        }
        *own = part;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end
% local function total(j)
%   return ("%s(shared[%s] + leader)"):format(use("sum_of_parts", "matvec/sum_of_parts.cl", {}), j)
% end
% -- Declares the team's sum of `term`, which is an expression of values[at].
% local function statistic(name, term)
    sums[0] = 0;
    % each_chunk(function()
    %   load_input()
    %   widen_input()
    %   unrolled("at", elements, function()
    sums[0] += ${term};
    %   end)
    % end)
    % share(1)
    const float ${name} = ${total(0)};
% end
% if bits then
%   local function dot(values, codes, sums)
%     local name = use("dot_bytes", "product/dot_gpu.cl", { left = types.i8, right = types.u8 })
%     return ("%s(%s, %s, %s)"):format(name, values, codes, sums)
%   end
%   use("chunk_functions", "matvec/chunk.cl", { lanes = 1, words = 4, kind = "chunk", dot = dot })
% end
% tile_kernel({}, function()
    local float shared[${sum_count}][GROUP + PARTS];
    const int team = divide(self, job.by_threads), member = self - team * job.threads;
    const bool is_active = (team + 1) * job.threads <= GROUP;
    const int leader = is_active ? self - member : 0;
    // The last columns overlap those before them.
    const int first = min(first_column + team * ${results}, job.result.columns - ${results});
% for _, matrix in ipairs({ weights, scales or nil, zeros or nil }) do
    global const ${matrix.storage} *const ${matrix}_starts[] =
        {${column_of(matrix, "first")}, ${column_of(matrix, "first + job.result.columns")}};
% end
#pragma nounroll
    for (int row = first_row; row <= last_row; row++) {
        % locate_row("row")
        global const ${input.storage} *const row_start = in1 + (${row_offset(input)});
        const bool has_vectors = ${stride(input, "column")} == 1 && (size_t)row_start % 16 == 0;
        float sums[${sum_count}];
    % if norm_bias then
    %   statistic("sum", "values[at]")
        const float mean = sum / job.result.k;
    %   statistic("squares", "(values[at] - mean) * (values[at] - mean)")
        const float gain = ${gain_of("squares")};
    % end
        % unrolled("j", sum_count, function()
        sums[j] = 0;
        % end)
        % each_chunk(function()
        // The input's loads go first, so that it can be prepared while the weights are on their way.
        %   load_input()
        %   for _, vector in ipairs({ norm_scale or nil, norm_bias or nil }) do
        %     declare_row(vector)
        %     load_row(vector, vector.name)
        %   end
        uint4 words[${columns}];
    %   if bits then
        float scale[${columns}], zero[${columns}];
    %   end
        %   unrolled("j", columns, function()
        %     local function at(matrix, offset)
        %       return ("%s_starts[j / %d] + (j %% %d * (uint)%s + %s)"):format(matrix, results, results,
        %         long_stride(matrix, "column"), offset)
        %     end
        words[j] = ${use("load_once", "matvec/load_once.cl", {})}(${at(weights, "k / " .. (bits and 8 // bits or 1))});
        %     if bits then
        %       local function of_block(matrix)
        %         return widened(("*(%s)"):format(at(matrix, "k / " .. block)), matrix, 1)
        %       end
        scale[j] = ${of_block(scales)};
        zero[j] = ${zeros and of_block(zeros) or 1 << bits - 1};
        %     end
        %   end)
        %   widen_input()
        %   if norm_bias then
        %     each_of_row(norm_scale, function(value, at)
        values[${at}] = (values[${at}] - mean) * gain * ${value};
        %     end)
        %     each_of_row(norm_bias, function(value, at)
        values[${at}] += ${value};
        %     end)
        %   elseif norm_scale then
        // The gain can wait until the sums are whole.
        %     each_of_row(norm_scale, function(value, at)
        %       local own = ("values[%d]"):format(at)
        sums[${columns}] = ${multiply_add(own, own, ("sums[%d]"):format(columns), 1)};
        ${own} *= ${value};
        %     end)
        %   end
        %   if bits then
        chunk prepared;
        prepare_chunk(values, &prepared);
        %   end
        %   unrolled("j", columns, function()
        %     if bits then
        const uint codes[] = {words[j].s0, words[j].s1, words[j].s2, words[j].s3};
        sums[j] = add_codes_chunk(&prepared, codes, scale[j], zero[j], sums[j]);
        %     else
        const ${sum_type(elements)} factors =
            ${widened(("as_%s(words[j])"):format(vector(weights.type, elements)), weights, elements)};
        %       for at = 0, elements - 1 do
        sums[j] = ${multiply_add(("values[%d]"):format(at), lane("factors", at, elements), "sums[j]", 1)};
        %       end
        %     end
        %   end)
        % end)
        % share(sum_count)
        % find_rows()
        for (int j = member; is_active && j < ${results}; j += job.threads) {
            const float factor = ${has_squares and gain_of(total(columns)) or 1};
            % put_sums("factor * " .. total("j"), "factor * " .. total("j + " .. results), "first + j", 1)
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end)

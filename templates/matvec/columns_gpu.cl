// A team of work-items takes ${columns} columns, and each member a chunk of ${elements} of k, or
// ${4 * words} bytes of each column. So it prepares only its own part of the input, and starts all its loads at once.
% takes(elements, words, columns)
% local fetches_ahead = not has_few_registers
% if fetches_ahead then
// If the team goes on to further columns, it keeps that part where it can, and loads them while it adds up these.
% end
% local results, has_squares = has_pairs and columns // 2 or columns, norm_scale and not norm_bias
% local sum_count = has_squares and columns + 1 or columns
% local norm_vectors, block_matrices = { norm_scale or nil, norm_bias or nil }, { scales or nil, zeros or nil }
% local function unrolled(name, count, body)
#pragma unroll
    for (int ${name} = 0; ${name} < ${count}; ${name}++) {
        % body()
    }
% end
% local function in_vectors(operand)
%   return as_operand(operand.name, operand.type, math.min(elements, 16 // operand.size))
% end
% -- Fills NAME_raw[] with the stored vectors of a chunk of an aligned row.
% local function load_row(operand, row)
%   local own = in_vectors(operand)
%   for at = 0, elements // own.lanes - 1 do
    ${operand}_raw[${at}] = ${own:pack(own:load_aligned(("%s + k + %d"):format(row, at * own.lanes)))};
%   end
% end
% -- Calls `body(value, at)` for each of those elements.
% local function each_of_row(operand, body)
%   local own = in_vectors(operand)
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
%   local own = in_vectors(input)
    if (${stride(input, "column")} == 1 && (size_t)row_start % 16 == 0) {
        % load_row(input, "row_start")
    } else {
        % unrolled("v", elements // own.lanes, function()
        %   local element = ("row_start[(k + v * %d + #) * %s]"):format(own.lanes, stride(input, "column"))
        %   local by_loop = ("&%s, %s"):format(element:gsub("#", 0), stride(input, "column"))
        in1_raw[v] = ${own:pack(fetches_ahead and own:build(element) or gathered(input, by_loop, own.lanes))};
        % end)
    }
% end
% local function widen_input()
    % each_of_row(input, function(value, at)
    values[${at}] = ${value};
    % end)
% end
% local function fetch_input()
%   load_input()
%   for _, vector in ipairs(norm_vectors) do
%     load_row(vector, start_of(vector))
%   end
% end
% local function fetch_weights()
    % unrolled("j", columns, function()
    %   local function at(matrix, offset)
    %     local start = column_of(matrix, ("first + j / %d * job.result.columns"):format(results))
    %     return ("%s + (j %% %d * (uint)%s + %s)"):format(start, results, long_stride(matrix, "column"), offset)
    %   end
    words[j] = ${use("load_once", "matvec/load_once.cl", { words = words })}(
        ${at(weights, "k / " .. (bits and 8 // bits or 1))});
    %   for _, matrix in ipairs(block_matrices) do
    ${matrix}_raw[j] = *(${at(matrix, "k / " .. block)});
    %   end
    % end)
% end
% -- Starts the loads for the chunk at `k` of the columns from `first` on. The input's go first, so that it can be
% -- prepared while the weights are on their way.
% local function fetch(needs_input)
    if (${needs_input}) {
        % fetch_input()
    }
    % fetch_weights()
% end
% local function prepare()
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
    own_squares = ${multiply_add(own, own, "own_squares", 1)};
    ${own} *= ${value};
%     end)
%   end
%   if bits then
    prepare_chunk(values, &prepared);
%   end
% end
% local function multiply()
%   if bits then
    const uint codes[${words}] = {${each(words, function(at) return lane("words[j]", at, words) end)}};
    sums[j] = add_codes_chunk(&prepared, codes, ${widened(scales:with("@_raw[j]"), scales, 1)},
        ${zeros and widened(zeros:with("@_raw[j]"), zeros, 1) or 1 << bits - 1}, sums[j]);
%     return
%   end
    const ${sum_type(elements)} factors =
        ${widened(("as_%s(words[j])"):format(vector(weights.type, elements)), weights, elements)};
%   for at = 0, elements - 1 do
    sums[j] = ${multiply_add(("values[%d]"):format(at), lane("factors", at, elements), "sums[j]", 1)};
%   end
% end
% -- Each of these declares own_first, and adds up the team's columns from it on.
% local function add_turns()
    const int own_first = min(start + team * ${results}, job.result.columns - ${results});
    own_squares = 0;
#pragma nounroll
    for (uint piece = member; is_active && piece * ${elements} < job.result.k; piece += job.threads) {
        const uint k = piece * ${elements};
        const int first = own_first;
        % fetch_input()
        % prepare()
        % fetch_weights()
        % unrolled("j", columns, multiply)
    }
% end
% local function add_turns_fetching_ahead()
    const int own_first = first;
    const bool needs_input = !has_one_turn || start == first_column;
    own_squares = needs_input ? 0 : own_squares;
#pragma nounroll
    for (bool goes_on = has_work; goes_on;) {
        if (needs_input) {
            % prepare()
        }
        % unrolled("j", columns, multiply)
        goes_on = k + turn_k < job.result.k;
        k = goes_on ? k + turn_k : own_k;
        first = goes_on ? first : min(first + teams * ${results}, last_first);
        if (goes_on || start + teams * ${results} < end_column) {
            % fetch("!has_one_turn")
        }
    }
    first = min(own_first + teams * ${results}, last_first);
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
#pragma nounroll
    for (uint piece = member; is_active && piece * ${elements} < job.result.k; piece += job.threads) {
        const uint k = piece * ${elements};
        % load_input()
        % widen_input()
        % unrolled("at", elements, function()
        sums[0] += ${term};
        % end)
    }
    % share(1)
    const float ${name} = ${total(0)};
% end
% -- Mali multiplies only bytes of like sign.
% if bits then
%   local function dot(values, codes, sums)
%     local name = use("dot_bytes", "product/dot_gpu.cl",
%       { left = types.i8, right = has_few_registers and types.i8 or types.u8 })
%     return ("%s(%s, %s, %s)"):format(name, values, codes, sums)
%   end
%   use("chunk_functions", "matvec/chunk.cl", { lanes = 1, words = words, kind = "chunk", dot = dot,
%     has_signed_codes = has_few_registers })
% end
% tile_kernel({ reopens = true, early_count = 1 }, function()
    local float shared[${sum_count}][GROUP + PARTS];
    const int team = divide(self, job.by_threads), member = self - team * job.threads;
    const bool is_active = (team + 1) * job.threads <= GROUP;
    const int leader = is_active ? self - member : 0, teams = divide(GROUP, job.by_threads);
    const uint own_k = member * ${elements}, turn_k = job.threads * ${elements};
    const bool has_work = is_active && own_k < job.result.k, has_one_turn = turn_k >= job.result.k;
    const int end_column = min(first_column + job.result.tile_columns, job.result.columns);
    // The last columns overlap those before them.
    const int last_first = job.result.columns - ${results};
#pragma nounroll
    for (int row = first_row; row < job.result.rows; row++) {
        % locate_row("row")
        global const ${input.storage} *const row_start = in1 + (${row_offset(input)});
    % for _, operand in ipairs({ input, table.unpack(norm_vectors) }) do
        ${in_vectors(operand).carrier} ${operand}_raw[${elements // in_vectors(operand).lanes}];
    % end
    % for _, matrix in ipairs(block_matrices) do
        ${matrix.storage} ${matrix}_raw[${columns}];
    % end
        ${vector(types.u32, words)} words[${columns}];
        float sums[${sum_count}], values[${elements}], own_squares = 0;
    % if bits then
        chunk prepared;
    % end
    % if norm_bias then
    %   statistic("sum", "values[at]")
        const float mean = sum / job.result.k;
    %   statistic("squares", "(values[at] - mean) * (values[at] - mean)")
        const float gain = ${gain_of("squares")};
    % end
    % if fetches_ahead then
        uint k = own_k;
        int first = min(first_column + team * ${results}, last_first);
        if (has_work) {
            % fetch("true")
        }
    % end
#pragma nounroll
        for (int start = first_column; start < end_column; start += teams * ${results}) {
            % unrolled("j", columns, function()
            sums[j] = 0;
            % end)
    % if fetches_ahead then
    %   add_turns_fetching_ahead()
    % else
    %   add_turns()
    % end
    % if has_squares then
            sums[${columns}] = own_squares;
    % end
            % share(sum_count)
            % reopen_tile(function()
            % locate_row("row")
            % find_rows()
            for (int j = member; is_active && j < ${results}; j += job.threads) {
                const float factor = ${has_squares and gain_of(total(columns)) or 1};
                % put_sums("factor * " .. total("j"), "factor * " .. total("j + " .. results), "own_first + j", 1)
            }
            % end)
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end)

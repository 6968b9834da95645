// A thread group takes each row. Each member keeps its first ${unroll} vectors, so a row that fits is read once. Rows
// that turn out not to be aligned are taken an element at a time.
% takes(inputs, lanes, unroll)
% local input = inputs[1]
% -- Calls `body(column, count)` for each `value` of a member. If that adds to a `sum`, the long loops settle it.
% local function each_value(body, sum)
%   local function step(column, count)
%     body(column, count)
%     if sum then
%       settle(sum, 1)
%     end
%   end
#pragma unroll
    for (int k = 0; k < ${unroll}; k++) {
        if (member + k * threads < vectors) {
            const ${floats} value = ${widened(input:unpack("kept[k]"), input, lanes)};
            % body(("(member + k * threads) * %d"):format(lanes), lanes)
        }
    }
#pragma nounroll
    for (int v = member + ${unroll} * threads; v < vectors; v += threads) {
        const ${floats} value = ${widened_at(input, "in1_row + v * " .. lanes, lanes)};
        % step("v * " .. lanes, lanes)
    }
#pragma nounroll
    for (int column = vectors * ${lanes} + member; column < job.result.columns; column += threads) {
        const float value = ${widened_at(input, "in1_row + column", 1)};
        % step("column", 1)
    }
% end
% -- Gives each member the sum of the thread group's NAME: first by sixteens, and then of those.
% local function share(name)
    local float ${name}_of[GROUP], ${name}_by_16[GROUP];
    ${name} += ${name}_settled;
    ${name}_of[self] = ${name};
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member % 16 == 0) {
#pragma unroll
        for (int other = 1; other < min(GROUP, 16); other++) {
            ${name} += other < threads ? ${name}_of[self + other] : 0;
        }
        ${name}_by_16[self] = ${name};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ${name} = 0;
    for (int other = 0; other < threads; other += 16) {
        ${name} += ${name}_by_16[self - member + other];
    }
% end
% tile_kernel({}, function()
    const int threads = 1 << job.log2_threads, member = self & (threads - 1);
    const int row = min(first_row + (self >> job.log2_threads), last_row);
    % locate_row("row")
    % find_rows()
    const int in1_row = ${row_offset(input)};
    const bool is_aligned = ${takes_vectors(lanes)} && ${is_aligned(input, lanes, { "image", "y", "x" })};
    const int vectors = is_aligned ? job.result.columns / ${lanes} : 0;
    ${input.carrier} kept[${unroll}];
#pragma unroll
    for (int k = 0; k < ${unroll}; k++) {
        const int v = member + k * threads;
        kept[k] = v < vectors ? ${input:pack(input:load_aligned("@ + @_row + v * " .. lanes))} : (${input.carrier})0;
    }
% if is_centred then
    float total = 0, total_settled = 0;
    % each_value(function(_, count)
    total += ${sum_of("value", count)};
    % end, "total")
    % share("total")
% end
    const float mean = ${is_centred and "total / job.result.columns" or 0};
    float squares = 0, squares_settled = 0;
    % each_value(function(_, count)
    %   for at = 0, count - 1 do
    %     local deviation = lane("value", at, count) .. " - mean"
    squares = ${multiply_add(deviation, deviation, "squares", 1)};
    %   end
    % end, "squares")
    % share("squares")
    const float gain = ${gain_of("squares")};
    % each_value(function(column, count)
    %   put_normalised("value - mean", column, count)
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);
% end)

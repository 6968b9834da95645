% -- Shares one new row of a head among a work-group's `threads`, of which this is `member`. `body(value, lanes)` gets
% -- floats from the column `at` on. They are rotated if `turns` holds.
% -- Reads: x. Declares nothing.
% takes(input, row, by_column, turns, member, threads, body)
% local lanes = on_cpu and 16 or 1
% while head % lanes ~= 0 or (is_interleaved and rotated or rotated // 2) % lanes ~= 0 do
%   lanes = lanes // 2
% end
% local function loop(count)
%   local plain = widened(load(("%s + at * %s"):format(row, count == 1 and by_column or 1), input.type, count), input,
%     count)
    for (int at = ${member}; at < ${head}; at += ${threads} * ${count}) {
        const ${sum_type(count)} value = ${turns} ? ${turned(row, by_column, "x", "at", count)} : ${plain};
        % body("value", count)
    }
% end
% if lanes > 1 then
if (${by_column} == 1${rotation and (" && %s == 1"):format(stride(rotation, "column")) or ""}) {
    % loop(lanes)
} else {
#pragma clang loop vectorize(disable) unroll(disable)
    % loop(1)
}
% else
%   loop(1)
% end

// Adds ${tile.block_rows} rows of the input times ${vectors} vectors of weights to their sums. Meanwhile it asks for
// later weights.
% -- With no `pitch`, the rows are not packed: each lies at one of `starts`, and each k at one of `shifts` from there.
% takes(name, tile, vectors, pitch, multiply)
% local rows = pitch and "const @ *values" or "global const @ *values, const int *starts, const int *shifts"
// Inlined, it would lose registers to the constants of the fused steps.
static __attribute__((noinline)) void ${name}(${(rows:gsub("@", SUM))},
    const ${SUM16} *weights, ${SUM16} *sums, const int count, const bool is_first, global const char *later,
    const long later_stride)
{
% local function each_sum(body)
%   for i = 0, tile.block_rows - 1 do
%     for j = 0, vectors - 1 do
%       body(("sum%d_%d"):format(i, j), ("sums[%d]"):format(i * 4 + j), i, j)
%     end
%   end
% end
% each_sum(function(sum)
    ${SUM16} ${sum} = 0;
% end)
% for i = 0, pitch and -1 or tile.block_rows - 1 do
    global const ${SUM} *const row${i} = values + starts[${i}];
% end
#pragma unroll 2
    for (int k = 0; k < count; k++, later += later_stride) {
        fetch_ahead(later);
% for j = 0, vectors - 1 do
        const ${SUM16} weights${j} = weights[${j * (tile.k + 1)} + k];
% end
% each_sum(function(sum, _, i, j)
%   local value = pitch and ("values[%d + k]"):format(i * pitch) or ("row%d[shifts[k]]"):format(i)
        ${sum} = ${multiply}((${SUM16})${value}, weights${j}, ${sum});
% end)
    }
    if (!is_first) {
% each_sum(function(sum, kept)
        ${sum} += ${kept};
% end)
    }
% each_sum(function(sum, kept)
    ${kept} = ${sum};
% end)
}

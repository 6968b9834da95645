// Adds ${rows} rows of the input times ${vectors} vectors of weights to their sums.
% -- With no `pitch`, the rows are not packed: each lies at one of `starts`, and each k at one of `shifts` from there.
% -- If it `fills` the panel, it reads that operand's weights at `source`, and keeps them for the later rows.
% -- If it `warms` an operand, it asks for `pace` of that one's `later` rows at every eighth k.
% takes(name, tile, rows, vectors, pitch, multiply, fills, warms)
% local values = pitch and "const @ *values" or "global const @ *values, const int *starts, const int *shifts"
% local source = fills and ("global const %s *source, const int *source_shifts"):format(fills.storage)
% local later = warms and ("global const %s *later, const long later_stride, const int pace"):format(warms.storage)
% local function each_sum(body)
%   for i = 0, rows - 1 do
%     for j = 0, vectors - 1 do
%       body(("sum%d_%d"):format(i, j), ("sums[%d]"):format(i * 4 + j), i, j)
%     end
%   end
% end
% local function add_products(last)
#pragma unroll 2
    for (; k < ${last}; k++) {
%   for j = 0, vectors - 1 do
%     local kept = ("weights[%d + k]"):format(j * (tile.k + 1))
%     if fills then
%       local raw = load(plus("source + source_shifts[k]", 16 * j), fills.type, 16)
        ${kept} = ${widened(raw, fills, 16)};
%     end
        const ${SUM16} weights${j} = ${kept};
%   end
%   each_sum(function(sum, _, i, j)
%     local value = pitch and ("values[%d + k]"):format(i * pitch) or ("row%d[shifts[k]]"):format(i)
        ${sum} = ${multiply}((${SUM16})${value}, weights${j}, ${sum});
%   end)
    }
% end
// Inlined, it would lose registers to the constants of the fused steps.
static __attribute__((noinline)) void ${name}(${(values:gsub("@", SUM))},
    ${SUM16} *restrict weights, ${SUM16} *sums, const int count, ${commas("const bool is_first", later, source)})
{
% each_sum(function(sum)
    ${SUM16} ${sum} = 0;
% end)
% for i = 0, pitch and -1 or rows - 1 do
    global const ${SUM} *const row${i} = values + starts[${i}];
% end
    int k = 0;
% if warms then
    while (k < count) {
#pragma nounroll
        for (int asked = 0; asked < pace; asked++, later += later_stride) {
%   -- A row that is not aligned starts in a cache line that the panel before it has read.
%   for line = 1, (vectors * warms.size + 3) // 4 do
            fetch_ahead(later + ${line * 64 // warms.size - 1});
%   end
        }
        const int end = pace > 0 ? min(k + 8, count) : count;
        % add_products("end")
    }
% else
%   add_products("count")
% end
    if (!is_first) {
% each_sum(function(sum, kept)
        ${sum} += ${kept};
% end)
    }
% each_sum(function(sum, kept)
    ${kept} = ${sum};
% end)
}

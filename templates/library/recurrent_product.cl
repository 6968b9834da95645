% -- Multiplies the array that `state` names by `count` columns of the weights, from `first` on.
% -- Reads: self, weights. Writes: sums. Declares nothing.
% takes(state, hidden, width, first, count)
% if on_cpu then
%   -- A few rows at a time keep the reads in order, and the sums are in the first cache.
%   local function add_rows(rows)
%     local function each_row(lanes, format)
%       for k = 0, rows - 1 do
%         local address = ("weights + (k + %d) * %d + j"):format(k, width)
    sum = ${fast_fma(lanes)}(${format:gsub("#", address):gsub("@", "factor" .. k)}, sum);
%       end
%     end
const float ${each(rows, ("factor# = %s[k + #]"):format(state))};
for (int j = ${first}; j < ${first + count // 16 * 16}; j += 16) {
    float16 sum = k > 0 ? vload16(0, sums + j) : (float16)0;
    % each_row(16, "vload16(0, #), (float16)@")
    vstore16(sum, 0, sums + j);
}
for (int j = ${first + count // 16 * 16}; j < ${first + count}; j++) {
    float sum = k > 0 ? sums[j] : 0;
    % each_row(1, "*(#), @")
    sums[j] = sum;
}
%   end
for (int k = 0; k < ${hidden // 8 * 8}; k += 8) {
    % add_rows(8)
}
for (int k = ${hidden // 8 * 8}; k < ${hidden}; k++) {
    % add_rows(1)
}
% else
for (int start = self; start < ${count}; start += 4 * GROUP) {
    const int ${each(4, ("j# = %d + min(start + # * GROUP, %d)"):format(first, count - 1))};
    float ${each(4, "sum# = 0")};
#pragma unroll 16
    for (int k = 0; k < ${hidden}; k++) {
    % for column = 0, 3 do
        sum${column} = ${fast_fma(1)}(weights[k * ${width} + j${column}], ${state}[k], sum${column});
    % end
    }
    % for column = 0, 3 do
    if (start + ${column} * GROUP < ${count}) {
        sums[j${column}] = sum${column};
    }
    % end
}
% end

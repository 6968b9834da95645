% -- What the zero points take from a work-item's sums of bytes, which are `rows` by `vectors` of 4:
% --
% --   sum of (x - input zero) * (w - weights zero) = sum of x * w - sum of input zero * w - weights zero * row's sum
% --
% -- The `part` "open" declares column_terms[] and row_sums[]; "add" adds one word of k, given as functions of a row's
% -- or a vector's number; and "close" takes them from sums[]. `column_of` is an expression of j.
% takes(part, rows, vectors, value_of, weights_of, column_of)
% if part == "open" then
%   if input_zero then
const int zero_word = (uchar)${input_zero} * 0x1010101u;
int4 column_terms[${vectors}] = {${each(vectors, "(int4)0")}};
%   end
%   if has_weights_zero then
int row_sums[${rows}] = {0};
%   end
% elseif part == "add" then
%   for j = 0, input_zero and vectors - 1 or -1 do
column_terms[${j}] = ${add_terms("zero_word", weights_of(j), ("column_terms[%d]"):format(j))};
%   end
%   for i = 0, has_weights_zero and rows - 1 or -1 do
row_sums[${i}] = ${dot(value_of(i), "0x1010101", ("row_sums[%d] - 4 * %s"):format(i, input_zero))};
%   end
% elseif input_zero then
#pragma unroll
for (int j = 0; j < ${vectors}; j++) {
%   if has_weights_zero then
    const int4 zeros = ${weights_zero(column_of, 4)};
%   end
#pragma unroll
    for (int i = 0; i < ${rows}; i++) {
        sums[i][j] -= column_terms[j]${has_weights_zero and " + zeros * row_sums[i]" or ""};
    }
}
% end

% -- Adds `width` elements of k to a work-item's sums. A row whose pixel is outside the image is at INT_MIN.
% -- A matrix has no such row, but the test keeps Mesa from loading all rows at once, which spills.
% -- Reads: input_at[], weights_at, first_column; for a prologue images[], k_end and left.
% -- Declares: column0, line0, values0 and so on. Moves input_at[] on. Sets sums[], and what zero_terms.cl declares.
% takes(input, weights, rows, width, is_k_major)
% local terms = math.max(width // term_elements, 1)
% local V = has_bytes and sum_type(terms) or factor_type(terms)
% local filler = has_bytes and ("(uchar)%s * 0x1010101u"):format(input_zero or 0) or 0
% local function terms_at(operand, offset, count)
%   offset = width > 1 and ("(uint)(%s)"):format(offset) or offset
%   if not has_bytes then
%     return factors_at(operand, offset, count)
%   elseif width > 1 then
%     return ("*(global const %s *)(%s + %s)"):format(V, operand, offset)
%   end
%   return ("(uchar)%s[%s]"):format(operand, offset)
% end
% -- A lone byte becomes a word whose other bytes add nothing.
% local function values_of(i)
%   local values = terms_at(input, ("input_at[%d]"):format(i), width)
%   if has_prologue then
%     local raw = vector_at(input, ("input_at[%d]"):format(i), width)
%     values = factors(after_prologue(raw, ("images[%d]"):format(i), "k_end - left", width), input, width)
%   end
%   values = flips_input and ("(%s ^ (int)%s)"):format(values, width > 1 and "0x80808080" or "0x80") or values
%   return has_bytes and width == 1 and ("(int)(%s | %s << 8)"):format(values, filler) or values
% end
% local function weights_of(j)
%   local column = ("(first_column + (first_column + %d < job.result.columns ? %d : 0))"):format(j, j)
%   return nbits and nbits.factors(column, "weights_at", width)
%     or terms_at(weights, ("weights_at + %s * %s"):format(column, stride(weights, "column")), width)
% end
% if is_k_major or width == 1 then
%   for j = 0, 3 do
const ${V} column${j} = ${weights_of(j)};
%   end
%   for k = 0, terms - 1 do
const ${factor_type(4)} line${k} = (${factor_type(4)})(${each(4, lane("column#", k, terms))});
%   end
% else
%   for k = 0, width - 1 do
const ${factor_type(4)} line${k} =
    ${terms_at(weights, plus("weights_at + first_column", k, stride(weights, "channel")), 4)};
%   end
% end
% for i = 0, rows - 1 do
%   local sums, outside = ("sums[%d][0]"):format(i), ("input_at[%d] == INT_MIN ? (%s)(%s) : "):format(i, V, filler)
%   local function value_and_weights(k) return lane("values" .. i, k, terms), "line" .. k end
const ${V} values${i} = ${outside}${values_of(i)};
input_at[${i}] += input_at[${i}] == INT_MIN ? 0 : ${width > 1 and width or stride(input, "column")};
%   if has_bytes then
%     for k = 0, terms - 1 do
${sums} = ${add_terms(lane("values" .. i, k, terms), "line" .. k, sums)};
%     end
%   else
${sums} = ${add_products(sums, terms, value_and_weights, 4)};
%   end
% end
% for k = 0, terms - 1 do
%   include("product/zero_terms.cl", { part = "add", rows = rows, vectors = 1, column_of = false,
%     value_of = function(i) return lane("values" .. i, k, terms) end, weights_of = function() return "line" .. k end })
% end

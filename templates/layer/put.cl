% -- Loads what a result's fused steps read, and stores their `value`.
% -- Reads: NAME_row. Declares, only for `value`: NAME_value.
% takes(out, loaded, value, column, lanes, stream)
{
    const int put_column = ${column};
% for _, operand in ipairs(loaded) do
%   local V, by_column = vector(operand.type, lanes), stride(operand, "column")
%   if operand.varies == "never" then
    const ${V} ${operand}_value = *${operand};
%   elseif operand.varies and lanes > 1 then
    const ${V} ${operand}_value = ${vector_at(operand, "put_column", lanes)};
%   elseif lanes == 1 then
    const ${V} ${operand}_value = ${operand}[${operand}_row + put_column * ${by_column}];
%   else
%     local whole = vector_at(operand, operand.name .. "_row + put_column", lanes)
    const ${V} ${operand}_value = ${by_column} ? ${whole} : (${V})${operand}[${operand}_row];
%   end
% end
% if lanes == 1 then
    out[out_row + put_column * ${stride(out, "column")}] = ${value};
% elseif on_cpu then
    ${store("out + (out_row + put_column)", value, out.type, lanes, stream)};
% else
%   local carrier = as_operand("out", out.type, lanes)
    *(global ${carrier.carrier} *)(out + (out_row + put_column)) = ${carrier:pack(value)};
% end
}

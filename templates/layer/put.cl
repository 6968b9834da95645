% -- Loads what a result's fused steps read, and stores their `value`. `held` has those that are loaded already.
% -- Reads: NAME_row. Declares, only for `value`: NAME_value.
% takes(out, loaded, held, value, column, lanes, stream)
{
    const int put_column = ${column};
% for _, operand in ipairs(loaded) do
    const ${vector(operand.type, lanes)} ${operand}_value = ${held[operand] or beside_at(operand, "put_column", lanes)};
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

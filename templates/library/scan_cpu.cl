% -- Running sums along one row. If it `compacts`, the row is a mask, and the sums are the places of its true entries.
% takes(type_of, is_dense, compacts)
% if compacts then
int total = 0;
for (int i = 0; i < n; i++) {
    INDICES(total) = i;
    total += X(i) != 0;
}
COUNT() = total;
for (int i = total; i < n; i++) {
    INDICES(i) = -1;
}
% else
%   local type, sum = type_of.x, summing_type(type_of.x)
${sum.storage} total = 0;
int position = 0;
%   -- Floats keep their order, on which their rounding depends.
%   if type.class ~= "float" then
for (; ${is_dense("x", 1)} && ${is_dense("sums", 1)} && !reverse && position + 16 <= n; position += 16) {
    const ${vector(sum, 16)} own = ${convert(load("&X(position)", type, 16), type, sum, 16)};
    ${vector(sum, 16)} sums = own;
%     for _, by in ipairs({ 1, 2, 4, 8 }) do
    sums += ${build(sum, 16, function(at) return at < by and "0" or lane("sums", at - by, 16) end)};
%     end
    ${store("&SUMS(position)", encode("(exclusive ? sums - own : sums) + total", sum, type, 16), type, 16)};
    total += sums.sf;
}
%   end
for (; position < n; position++) {
    const int i = reverse ? n - 1 - position : position;
    const ${sum.storage} before = total;
    total += ${decode("X(i)", type, 1)};
    SUMS(i) = ${encode("(exclusive ? before : total)", sum, type, 1)};
}
% end

% -- Running sums along one row. If it `compacts`, the row is a mask, and the sums are the places of its true entries.
% takes(type_of, compacts)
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
for (int position = 0; position < n; position++) {
    const int i = reverse ? n - 1 - position : position;
    const ${sum.storage} before = total;
    total += ${decode("X(i)", type, 1)};
    SUMS(i) = ${encode("(exclusive ? before : total)", sum, type, 1)};
}
% end

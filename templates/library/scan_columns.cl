% -- Running sums down a block of columns.
% takes(type_of, columns)
% local type, sum = type_of.x, summing_type(type_of.x)
const int first = block * ${columns} + self;
const int slots = (min(inner - first, ${columns} - self) + GROUP - 1) / GROUP;
${sum.storage} totals[(${columns} + GROUP - 1) / GROUP] = {0};
for (int position = 0; position < n; position++) {
    const int i = reverse ? n - 1 - position : position;
    for (int slot = 0; slot < (GROUP < ${columns} ? slots : slots > 0); slot++) {
        const ${sum.storage} before = totals[slot];
        totals[slot] += ${decode("X(i, first + slot * GROUP)", type, 1)};
        SUMS(i, first + slot * GROUP) = ${encode("(exclusive ? before : totals[slot])", sum, type, 1)};
    }
}

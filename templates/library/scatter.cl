% -- Copies a rectangle of the data, and applies the updates that fall in it. An index outside the data falls in none.
% takes(type_of, combine)
% local type = type_of.data
% local FORMULAS = { add = type == types.bool and "a | b" or "a + b", mul = "a * b",
%   min = "b < a || b != b ? b : a", max = "b > a || b != b ? b : a" }
% local function update(index)
%   if combine == "last" then
RESULT(row, j) = UPDATES(${index}, j);
%   else
const ${type.compute.storage} a = ${decode("RESULT(row, j)", type, 1)};
const ${type.compute.storage} b = ${decode(("UPDATES(%s, j)"):format(index), type, 1)};
RESULT(row, j) = ${encode(("(%s)(%s)"):format(type.compute.storage, FORMULAS[combine]), type.compute, type, 1)};
%   end
% end
% if on_cpu then
// Each task reads every index, which pays only beside much other work.
const int busy = clamp(((long)n + count) * width / (16 * (long)count + 1), 1L, (long)parts);
% else
const int busy = parts;
% end
const int bands = min(busy, n), strips = busy / bands;
const int band = part / strips, strip = part % strips;
const int top = (long)n * min(band, bands) / bands, bottom = (long)n * min(band + 1, bands) / bands;
const int left = (long)width * strip / strips, right = (long)width * (strip + 1) / strips;
% if on_cpu then
for (int row = top; row < bottom; row++) {
    for (int j = left; j < right; j++) {
        RESULT(row, j) = DATA(row, j);
    }
}
for (int i = 0; i < count && top < bottom; i++) {
    const long row = INDICES(i);
    for (int j = left; j < right && row >= top && row < bottom; j++) {
        % update("i")
    }
}
% else
// A team of work-items shares each of its rows, so one work-item makes all the updates of an element.
const int lanes = min(1 << (32 - clz(max(right - left - 1, 0))), GROUP), teams = GROUP / lanes;
const int team = self / lanes, first = left + self % lanes;
for (int row = top + team; row < bottom; row += teams) {
    for (int j = first; j < right; j += lanes) {
        RESULT(row, j) = DATA(row, j);
    }
}
local int rows[GROUP];
local uint hits[(GROUP + 31) / 32];
for (int start = 0; start < count; start += GROUP) {
    const long own = start + self < count ? INDICES(start + self) : -1;
    if (self < (GROUP + 31) / 32) {
        hits[self] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own >= top && own < bottom) {
        rows[self] = own;
        atomic_or(&hits[self / 32], 0x80000000u >> self % 32);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int word = 0; word < (GROUP + 31) / 32; word++) {
        for (uint bits = hits[word]; bits != 0; bits ^= 0x80000000u >> clz(bits)) {
            const int hit = 32 * word + clz(bits), row = rows[hit];
            for (int j = first; j < right && ((row - top) & (teams - 1)) == team; j += lanes) {
                % update("start + hit")
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
% end

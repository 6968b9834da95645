% -- The keys of the best k of one part of a row, with zeros for any that it lacks.
% takes(type_of)
% local rank_of = use("rank_of", "library/rank_of.cl", { type = type_of.x })
const int first = part * length;
% if on_cpu then
// Each key that enters the heap costs mispredicted branches, and few enter late. So one task takes eight parts.
const int end = part % 8 ? first : min(first + 8L * length, (long)n);
% else
const int end = min((long)first + length, (long)n);
% end
global ulong *pool = &POOL(first);
% include(on_cpu and "library/sort_cpu.cl" or "library/sort_gpu.cl", { wanted = "k", index = "~(uint)i",
%   rank = ("(%s(%s) ^ (largest ? 0 : UINT_MAX))"):format(rank_of, decode("X(i)", type_of.x, 1)), counts = "true" })
for (int i = self; i < k; i += GROUP) {
    OFFERS(part * k + i) = i < sorted ? pool[i] : 0;
}

% -- The values and indices of the best k of a row's offers.
% takes()
const int first = 0, end = offered;
global ulong *pool = &POOL(0);
% include(on_cpu and "library/sort_cpu.cl" or "library/sort_gpu.cl",
%   { wanted = "k", rank = "(uint)(OFFERS(i) >> 32)", index = "(uint)OFFERS(i)", counts = "OFFERS(i) != 0" })
for (int i = self; i < k; i += GROUP) {
    const int index = ~(uint)pool[i];
    INDICES(i) = index;
    VALUES(i) = X(index);
}

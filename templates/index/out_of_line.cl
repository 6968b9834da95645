// For a pure function whose branches, inlined at each tap of a read, would take a CPU's compiler many seconds.
% takes(name)
#define ${name} __attribute__((noinline, const))

% -- NVIDIA's instructions for tensor cores. The copies have portable forms too, so that any device can test their
% -- callers.
% takes(type, weight)
% local kind, has_bytes = type.name, type.size == 1
% has_ptx()
// Where a chunk of 16 bytes lies in a tile. Eight lines' chunks of one number are in different banks. Longer lines are
// cut into panels of eight chunks, as wgmma wants them.
INLINE int swizzled(const int line, const int chunk, const int per_line, const int lines)
{
    return per_line == 4 ? line * 4 + (chunk ^ (line >> 1 & 3)) :
        (chunk >> 3) * lines * 8 + line * 8 + ((chunk ^ line) & 7);
}

% -- The second goes through the first cache. That pays only where a narrow tile reads each pixel many times.
% for _, name in ipairs({ "copy_chunk", "copy_cached_chunk" }) do
// What follows the first `bytes` becomes 0.
INLINE void ${name}(local uint4 *to, global const void *from, const int bytes)
{
#if HAS_PTX
    __asm__ volatile("cp.async.${name == "copy_chunk" and "cg" or "ca"}.shared.global [%0], [%1], 16, %2;"
        :: "r"((uint)(size_t)to), "l"((ulong)from), "r"(bytes));
#else
    *to = bytes == 16 ? *(global const uint4 *)from : (uint4)0;
    for (int at = 0; at < bytes % 16; at++) {
        ((local uchar *)to)[at] = ((global const uchar *)from)[at];
    }
#endif
}

% end
INLINE void commit_copies(void)
{
#if HAS_PTX
    __asm__ volatile("cp.async.commit_group;");
#endif
}

#if HAS_PTX
#define AWAIT_COPIES(pending) __asm__ volatile("cp.async.wait_group " #pending ";" ::: "memory")
#else
#define AWAIT_COPIES(pending)
#endif

% if not has_bytes then
INLINE uint pack_pair(const float first, const float second)
{
#if HAS_PTX
    uint pair;
    __asm__("cvt.rn.${kind}x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    return pair;
#else
    return as_uint(${encode("(float2)(first, second)", types.f32, type, 2)});
#endif
}

% end
% for _, name in ipairs({ "load_fragments", "load_transposed" }) do
%   local suffix = name == "load_transposed" and ".trans" or ""
INLINE uint4 ${name}(local const uint4 *line)
{
    uint a = 0, b = 0, c = 0, d = 0;
#if HAS_PTX
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4${suffix}.shared.b16 {%0, %1, %2, %3}, [%4];"
        : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"((uint)(size_t)line) : "memory");
#endif
    return (uint4)(a, b, c, d);
}

% end
% local instruction, sum, register = ("m16n8k16.row.col.f32.%s.%s.f32"):format(kind, kind), "float", "f"
% if has_bytes then
%   local left, right = kind:gsub("i", "s"), weight.name:gsub("i", "s")
%   instruction, sum, register = ("m16n8k32.row.col.s32.%s.%s.s32"):format(left, right), "int", "r"
% end
// Adds the product of 16 rows and 8 columns, each of two chunks of k, to a warp's sums.
INLINE void mma(${sum} *sums, const uint4 a, const uint2 b)
{
#if HAS_PTX
    __asm__("mma.sync.aligned.${instruction} "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : ${each(4, ('"+%s"(sums[#])'):format(register))}
        : "r"(a.s0), "r"(a.s1), "r"(a.s2), "r"(a.s3), "r"(b.s0), "r"(b.s1));
#endif
}

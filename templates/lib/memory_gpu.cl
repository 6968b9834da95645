% -- Vector loads and stores for a GPU, which is fast only in aligned words. With `loosely`, a misaligned vector of
% -- narrow elements can be cut out of the words around it.
% takes(type, lanes, loosely)
% local T, V, words = type.storage, vector(type, lanes), type.size * lanes // 4
% local W = words > 0 and words <= 16 and vector(types.u32, words) or V
// NVIDIA's compilers would see through the words, and split one access to narrow lanes into several.
INLINE ${W} opaque_${V}(${W} bits)
{
% if loosely then
#if ${has_ptx()}
    uint ${each(words, function(w) return ("w%d = %s"):format(w, lane("bits", w, words)) end)};
    ${hide_registers(words, "w#", {})};
    bits = ${build(types.u32, words, "w#")};
#endif
% end
    return bits;
}

INLINE ${V} load_aligned_${V}(global const ${T} *pointer)
{
    return as_${V}(opaque_${V}(*(global const ${W} *)pointer));
}

INLINE void store_aligned_${V}(global ${T} *pointer, const ${V} value)
{
    *(global ${W} *)pointer = opaque_${V}(as_${W}(value));
}

// Has no branch, so several can be in flight. It may read three bytes on either side.
INLINE ${W} load_loosely_${V}(global const ${T} *pointer)
{
% if loosely then
    const uint skipped = (uint)(size_t)pointer & 3;
    global const uint *word = (global const uint *)((global const uchar *)pointer - skipped);
    const uint ${each(words, "w# = word[#]")};
    const uint w${words} = word[skipped ? ${words} : ${words - 1}];
    return (${W})(
%   for w = 0, words - 1 do
        (uint)(((ulong)w${w + 1} << 32 | w${w}) >> skipped * 8)${w < words - 1 and "," or ");"}
%   end
% else
    return as_${W}(vload${lanes}(0, pointer));
% end
}

INLINE ${V} load_${V}(global const ${T} *pointer${loosely and ", const bool roomy" or ""})
{
    ${W} bits;
    if (is_aligned_${V}(pointer)) {
        bits = *(global const ${W} *)pointer;
% if loosely then
    } else if (roomy || ((uint)(size_t)pointer & 3) == 0) {
        bits = load_loosely_${V}(pointer);
% end
    } else {
        bits = as_${W}(vload${lanes}(0, pointer));
    }
    return as_${V}(bits);
}

INLINE void store_${V}(global ${T} *pointer, const ${V} value)
{
    const ${W} bits = opaque_${V}(as_${W}(value));
    if (is_aligned_${V}(pointer)) {
        *(global ${W} *)pointer = bits;
% if loosely then
    } else if (((uint)(size_t)pointer & 3) == 0) {
        vstore${words}(bits, 0, (global uint *)pointer);
% end
    } else {
        vstore${lanes}(as_${V}(bits), 0, pointer);
    }
}

% local T, V, bytes = type.storage, vector(type, lanes), type.size * lanes
% local words = bytes // 4
% local W = words > 0 and words <= 16 and vector(types.u32, words) or V
INLINE bool is_aligned_${V}(global const ${T} *pointer)
{
    return ((uint)(size_t)pointer & ${bytes - 1}) == 0;
}

// Elements from the pointer to the next vector boundary.
INLINE uint to_boundary_${V}(global const ${T} *pointer)
{
    return (-(uint)(size_t)pointer & ${bytes - 1}) / ${type.size};
}

% if serial then
typedef struct __attribute__((packed, aligned(${type.size}))) {
    ${V} lanes;
} unaligned_${V};

INLINE ${V} load_${V}(global const ${T} *pointer, const bool roomy)
{
    return ((global const unaligned_${V} *)pointer)->lanes;
}

// Writes past the caches. The pointer must be aligned.
INLINE void stream_${V}(global ${T} *pointer, const ${V} value)
{
% if profile.stream_bytes > 0 then
    __builtin_nontemporal_store(value, (global ${V} *)pointer);
% else
    *(global ${V} *)pointer = value;
% end
}

INLINE void store_${V}(global ${T} *pointer, const ${V} value, const bool stream)
{
% if profile.stream_bytes > 0 then
    if (stream && is_aligned_${V}(pointer)) {
        stream_${V}(pointer, value);
        return;
    }
    // Volatile stops the compiler from merging the two stores into a plain one.
    ((volatile global unaligned_${V} *)pointer)->lanes = value;
% else
    ((global unaligned_${V} *)pointer)->lanes = value;
% end
}
% else
// Has no branch, so several can be in flight. It may read three bytes on either side.
INLINE ${W} load_loosely_${V}(global const ${T} *pointer)
{
% if type.size < 4 and words > 1 then
    const uint skipped = (uint)(size_t)pointer & 3;
    global const uint *word = (global const uint *)((global const uchar *)pointer - skipped);
    const uint ${each(words, function(w) return ("w%d = word[%d]"):format(w, w) end)};
    const uint w${words} = word[skipped ? ${words} : ${words - 1}];
    return (${W})(
%   for w = 0, words - 1 do
        (uint)(((ulong)w${w + 1} << 32 | w${w}) >> skipped * 8)${w < words - 1 and "," or ");"}
%   end
% else
    return as_${W}(vload${lanes}(0, pointer));
% end
}

INLINE ${V} load_${V}(global const ${T} *pointer, const bool roomy)
{
    ${W} bits;
    if (is_aligned_${V}(pointer)) {
        bits = *(global const ${W} *)pointer;
% if type.size < 4 and words > 1 then
    } else if (roomy || ((uint)(size_t)pointer & 3) == 0) {
        bits = load_loosely_${V}(pointer);
% end
    } else {
        bits = as_${W}(vload${lanes}(0, pointer));
    }
    return as_${V}(bits);
}

INLINE void store_${V}(global ${T} *pointer, const ${V} value, const bool stream)
{
    if (is_aligned_${V}(pointer)) {
        *(global ${W} *)pointer = as_${W}(value);
% if type.size < 4 and words > 1 then
    } else if (((uint)(size_t)pointer & 3) == 0) {
        vstore${words}(as_${W}(value), 0, (global uint *)pointer);
% end
    } else {
        vstore${lanes}(value, 0, pointer);
    }
}
% end

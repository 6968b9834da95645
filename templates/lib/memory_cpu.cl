% -- Vector loads and stores for a CPU, which takes any alignment and can write past its caches.
% takes(type, lanes, profile)
% local T, V = type.storage, vector(type, lanes)
typedef struct __attribute__((packed, aligned(${type.size}))) {
    ${V} lanes;
} unaligned_${V};

INLINE ${V} load_${V}(global const ${T} *pointer)
{
    return ((global const unaligned_${V} *)pointer)->lanes;
}

% if profile.stream_bytes > 0 then
// Writes past the caches. The pointer must be aligned.
INLINE void stream_${V}(global ${T} *pointer, const ${V} value)
{
    __builtin_nontemporal_store(value, (global ${V} *)pointer);
}

INLINE void store_${V}(global ${T} *pointer, const ${V} value, const bool stream)
{
    if (stream && is_aligned_${V}(pointer)) {
        stream_${V}(pointer, value);
        return;
    }
    // Volatile stops the compiler from merging the two stores into a plain one.
    ((volatile global unaligned_${V} *)pointer)->lanes = value;
}
% else
INLINE void stream_${V}(global ${T} *pointer, const ${V} value)
{
    *(global ${V} *)pointer = value;
}

INLINE void store_${V}(global ${T} *pointer, const ${V} value)
{
    ((global unaligned_${V} *)pointer)->lanes = value;
}
% end

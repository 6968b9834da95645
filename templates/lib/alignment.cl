% -- Tests a pointer against a vector's alignment. It is the real address that counts, so any tensor may be given.
% takes(type, lanes)
% local T, V, mask = type.storage, vector(type, lanes), type.size * lanes - 1
INLINE bool is_aligned_${V}(global const ${T} *pointer)
{
    return ((uint)(size_t)pointer & ${mask}) == 0;
}

// Elements from the pointer to the next vector boundary.
INLINE uint to_boundary_${V}(global const ${T} *pointer)
{
    return (-(uint)(size_t)pointer & ${mask})${type.size > 1 and " / " .. type.size or ""};
}

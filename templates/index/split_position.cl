// Gives a position's whole part, and sets its fraction. A NaN lies far before any tensor.
% takes(name, real)
% local T = real.storage
INLINE int ${name}(const ${T} position, ${T} *fraction)
{
    const ${T} raised = position > -0x1p30f ? position : -0x1p30f;
    const ${T} kept = raised < 0x1p30f ? raised : 0x1p30f;
    const int whole = (int)kept - (kept < (int)kept);
    *fraction = kept - whole;
    return whole;
}

// Gives a position's whole part, and sets its fraction. A NaN lies far before any tensor.
% takes(name, real, lanes)
% local T, I = vector(real, lanes), vector(types.i32, lanes)
INLINE ${I} ${name}(const ${T} position, ${T} *fraction)
{
    const ${T} raised = position > -0x1p30f ? position : -0x1p30f;
    const ${T} kept = raised < 0x1p30f ? raised : 0x1p30f;
    const ${I} cut = convert_${I}(kept);
    const ${I} whole = kept < convert_${T}(cut) ? cut - 1 : cut;
    *fraction = kept - convert_${T}(whole);
    return whole;
}

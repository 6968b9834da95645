// Looks sixteen bytes up in a table of 256, which is held as 64 words.
% takes(name)
% local pick = use("pick_near", "library/pick_near.cl", {})
INLINE uchar16 ${name}(float *table, const uchar16 indices)
{
    const int16 at = convert_int16(indices);
    const float16 words = at < 128 ? ${pick}(table, at >> 2) : ${pick}(table + 32, at >> 2);
    return convert_uchar16(as_uint16(words) >> as_uint16(at << 3));
}

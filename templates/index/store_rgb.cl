// Rounds and saturates sixteen pixels of three bytes, and stores them and up to 16 bytes more. No value is past 2^31.
% takes(name)
% local function gathered(byte) return byte % 16 < 12 and byte % 16 % 3 * 4 + byte % 16 // 3 or 0 end
INLINE void ${name}(uchar *target, const float16 a, const float16 b, const float16 c)
{
#if ${has_avx512()}
    typedef short shorts __attribute__((vector_size(64)));
    typedef char bytes __attribute__((vector_size(64)));
% for _, channel in ipairs({ "a", "b", "c" }) do
    const int16 whole_${channel} = __builtin_ia32_cvtps2dq512_mask(${channel}, (int16)0, 0xffff, 4);
% end
    const shorts ab = __builtin_ia32_packssdw512(whole_a, whole_b), cc = __builtin_ia32_packssdw512(whole_c, whole_c);
    const bytes order = {${each(64, gathered)}};
    const bytes pixels = __builtin_ia32_pshufb512(__builtin_ia32_packuswb512(ab, cc), order);
    ${peek("target", types.u32, 16)} = __builtin_astype(pixels, uint16).s01245689acdeffff;
#else
    const uint16 words = (${nearest_bytes("a")} & 255) | ${nearest_bytes("b")} << 8 | ${nearest_bytes("c")} << 16;
% for quarter, lanes in ipairs({ "0123", "4567", "89ab", "cdef" }) do
    ${peek(plus("target", 12 * (quarter - 1)), types.u8, 16)} = as_uchar16(words.s${lanes}).s01245689acdeffff;
% end
#endif
}

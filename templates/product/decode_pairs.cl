// Eight block-quantised weights, as the tensor cores take them.
% takes(name, type)
% local bits = nbits.bits
% ptx("pack_pair")
INLINE uint4 ${name}(const ${nbits.type(8)} codes, const float scale, const float zero)
{
% if type == types.f16 and nbits.has_whole_zeros then
#if HAS_PTX
    // A code under the exponent of 2^10 is an f16, so two are decoded at once.
    const uint offset = pack_pair(1024 + zero, 1024 + zero), factor = pack_pair(scale, scale);
    uint pairs[4];
%   for at = 0, 3 do
%     local words = bits == 4 and '"r"(codes), "r"(codes >> 4)' or ('"r"(codes.s%d), "r"(0u)'):format(at // 2)
%     local selector = bits == 4 and at | 4 + at << 8 or at % 2 * 2 * 0x101 + 0x100
    __asm__("prmt.b32 %0, %1, %2, ${selector};" : "=r"(pairs[${at}]) : ${words});
    pairs[${at}] = pairs[${at}] & ${("%#x"):format(((1 << bits) - 1) * 0x10001)} | 0x64006400;
    __asm__("sub.f16x2 %0, %0, %1;" : "+r"(pairs[${at}]) : "r"(offset));
    __asm__("mul.f16x2 %0, %0, %1;" : "+r"(pairs[${at}]) : "r"(factor));
%   end
    return (uint4)(${each(4, "pairs[#]")});
#endif
% end
    const float8 decoded = ${nbits.decode("codes", "scale", "zero", 8)};
% local function pair(at) return ("pack_pair(decoded.s%d, decoded.s%d)"):format(2 * at, 2 * at + 1) end
    return (uint4)(${each(4, pair)});
}

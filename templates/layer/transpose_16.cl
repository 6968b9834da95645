// Transposes 16 lines of 16 words, by parting their even lanes from their odd ones four times.
% takes(name)
INLINE void ${name}(uint16 *lines)
{
    // Unrolled, the rounds are merged into three times as many shuffles. That pays if registers cannot hold the lines.
#ifdef __AVX512F__
#pragma nounroll
#else
#pragma unroll
#endif
    for (int round = 0; round < 4; round++) {
        const uint16 ${each(16, "line# = lines[#]")};
% for at = 0, 15 do
%   local half = at < 8 and "even" or "odd"
        lines[${at}] = (uint16)(line${at % 8 * 2}.${half}, line${at % 8 * 2 + 1}.${half});
% end
    }
}

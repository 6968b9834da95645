// Adds the products of each lane's four bytes to its sum, exactly. The values' sign is unlike the weights'.
% takes(name, kind, weights)
% local unsigned, signed = "values", "weights"
% if not weights.type.signed then
%   unsigned, signed = signed, unsigned
% end
INLINE int16 ${name}(const int16 values, const int16 weights, int16 sums)
{
% if kind == "vnni" then
#if defined(__AVX512F__)
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(${unsigned}), "v"(${signed}));
#elif defined(__AVX2__)
    int8 low = sums.lo, high = sums.hi;
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(low) : "x"(${unsigned}.lo), "x"(${signed}.lo));
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(high) : "x"(${unsigned}.hi), "x"(${signed}.hi));
    sums = (int16)(low, high);
#endif
% else
%   -- x86's own instruction for bytes saturates, so the even ones and the odd ones go as 16 bits.
%   local function in_pairs(bits, part)
%     local function as_shorts(value) return ("__builtin_astype(%s, short%d)"):format(value, bits // 16) end
%     local from, by = unsigned .. part, as_shorts(signed .. part)
    sums${part} += as_int${bits // 32}(
        __builtin_ia32_pmaddwd${bits}(${as_shorts(from .. " & 0xff00ff")}, ${by} << 8 >> 8) +
        __builtin_ia32_pmaddwd${bits}(${as_shorts(from .. " >> 8 & 0xff00ff")}, ${by} >> 8));
%   end
#if defined(__AVX512BW__)
    typedef short short32 __attribute__((ext_vector_type(32)));
%   in_pairs(512, "")
#elif defined(__AVX2__)
%   in_pairs(256, ".lo")
%   in_pairs(256, ".hi")
#else
%   for byte = 0, 3 do
    sums += (${unsigned} >> ${8 * byte} & 255) * (${signed} << ${24 - 8 * byte} >> 24);
%   end
#endif
% end
    return sums;
}

// Rounds to the nearest f16.
% takes(name, type, from, lanes)
INLINE ${vector(type, lanes)} ${name}(const ${vector(from, lanes)} value)
{
    ${vector(type, lanes)} raw;
% if from == types.f32 then
#if ${has_clang_ptx()}
    // libclc rounds in software.
#pragma unroll
    for (int at = 0; at < ${lanes}; at++) {
        __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(((ushort *)&raw)[at]) : "f"(((const float *)&value)[at]));
    }
    return raw;
#endif
%   if features.mesa then
#ifdef cl_khr_fp16
    return as_${vector(type, lanes)}(convert_half${suffix(lanes)}_rte(value));
#endif
%   end
%   if lanes == 16 then
#ifdef __AVX512F__
    // PoCL converts by halves.
    return as_ushort16(__builtin_ia32_vcvtps2ph512_mask(value, 0, (short16)0, 0xFFFF));
#endif
%   end
% end
    vstore_half${suffix(lanes)}_rte(value, 0, (half *)&raw);
    return raw;
}

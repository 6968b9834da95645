% -- From a stored type to its computing type, by the expression in the table of types.
% takes(name, type, lanes)
INLINE ${vector(type.compute, lanes)} ${name}(const ${vector(type, lanes)} raw)
{
% if type == types.f16 and lanes == 16 then
#ifdef __AVX512F__
    // PoCL converts by halves. Suppressing exceptions, with the 8, keeps clang from splitting this up too.
    return __builtin_ia32_vcvtph2ps512_mask(as_short16(raw), (float16)0, 0xFFFF, 8);
#endif
% end
% if type == types.f16 and features.mesa then
#ifdef cl_khr_fp16
    // Mesa makes the same instruction of vload_half, but through scratch memory.
    return convert_float${suffix(lanes)}(as_half${suffix(lanes)}(raw));
#endif
% end
    return ${(type.decode:gsub("%$n", suffix(lanes)))};
}

// The nearest whole number, and the even one of two. PoCL's rint takes fifteen instructions for x86's one.
% takes(name, lanes)
INLINE ${vector(types.f32, lanes)} ${name}(const ${vector(types.f32, lanes)} x)
{
#if defined(__SSE4_1__) && __clang_major__ >= 14
    return __builtin_elementwise_roundeven(x);
#else
    return rint(x);
#endif
}

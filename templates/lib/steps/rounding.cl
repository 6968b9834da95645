% -- One of OpenCL's rounding functions for users' expressions, on every type that they can give it.
% takes(name, original, has_f64)
% local function overload(T, call)
__attribute__((overloadable)) INLINE ${T} ${name}(const ${T} x)
{
    return ${call}(x);
}
% end
// PoCL's own form for a float is a call, which keeps a loop from being vectorised.
#if defined(__clang__) && (defined(__SSE4_1__) || defined(__aarch64__))
% overload("float", ("__builtin_%sf"):format(original))
% for _, width in ipairs({ 2, 3, 4, 8, 16 }) do
%   overload("float" .. width, original)
% end
% for _, width in ipairs(has_f64 and { "", 2, 3, 4, 8, 16 } or {}) do
%   overload("double" .. width, original)
% end
#else
#define ${name} ${original}
#endif

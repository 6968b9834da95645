% -- tanh for users' expressions, on every type that they can give it.
% takes(name, has_f64)
% local function overloads(T, edge)
%   for _, width in ipairs({ "", 2, 3, 4, 8, 16 }) do
__attribute__((overloadable)) INLINE ${T}${width} ${name}(const ${T}${width} x)
{
    return fabs(x) > ${edge} ? copysign((${T}${width})1, x) : tanh(x);
}
%   end
% end
// Some drivers' tanh stops just short of 1.
#ifdef __clang__
% overloads("float", "9.02f")
% if has_f64 then
%   overloads("double", "(double)19.1")
% end
#else
#define ${name} tanh
#endif

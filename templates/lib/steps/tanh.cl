// Some drivers' tanh stops just short of 1.
% takes(name, has_f64)
% local overloadable = has_f64 and "__attribute__((overloadable)) " or ""
${overloadable}INLINE float ${name}(const float x)
{
    return fabs(x) > 9.02f ? copysign(1.0f, x) : tanh(x);
}
% if has_f64 then
${overloadable}INLINE double ${name}(const double x)
{
    return fabs(x) > 19.1 ? copysign(1.0, x) : tanh(x);
}
% end

// It is fused where that is fast. OpenCL's fma must be fused even where that is very slow.
% takes(name, V)
INLINE ${V} ${name}(const ${V} a, const ${V} b, const ${V} c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

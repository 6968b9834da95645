// A device with no f16 arithmetic multiplies in f32.
% takes(name, lanes)
% local decoded = decode("raw", types.f16, lanes)
#ifdef cl_khr_fp16
typedef half${suffix(lanes)} ${name};
#define ${name}_of(raw) as_half${suffix(lanes)}(raw)
#define to_${name}(value) convert_half${suffix(lanes)}(value)
#else
typedef float${suffix(lanes)} ${name};
#define ${name}_of(raw) ${decoded}
#define to_${name}(value) convert_float${suffix(lanes)}(value)
#endif

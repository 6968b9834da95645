% -- A `running_max` is the maximum so far of stored vectors, which `raise` updates and `top_of` gives as values.
% takes(step, input, is_fused)
% local lanes, V = input.lanes, vector(step.output, input.lanes)
% local bits = vector(types.i16, lanes)
% if input.size < 4 and not is_fused then
// Floats are compared as integers, which needs no decoding. That order is wrong only among negative numbers, where
// the lowest bits are the largest value.
typedef struct {
    ${bits} highest, lowest;
} running_max;

#define NO_MAX ((running_max){(${bits})SHRT_MIN, (${bits})SHRT_MAX})

INLINE running_max raise(const running_max so_far, const ${input.vector} x)
{
    return (running_max){max(so_far.highest, as_${bits}(x)), min(so_far.lowest, as_${bits}(x))};
}

INLINE ${V} top_of(const running_max top)
{
    return ${apply(step, lanes, ("as_%s(top.highest >= (short)0 ? top.highest : top.lowest)"):format(input.vector))};
}
% else
typedef ${V} running_max;

#define NO_MAX ((running_max)-INFINITY)

INLINE running_max raise(const running_max so_far, const ${V} x)
{
    return ${larger("so_far", "x")};
}

#define top_of(top) (top)
% end

// cap * tanh(score / cap).
% takes(name, lanes, cap)
% local V = sum_type(lanes)
INLINE ${V} ${name}(const ${V} score)
{
    const ${V} power = ${exponential(("fabs(score) * (-2 / %s)"):format(cap), lanes)};
    return copysign(${cap} * (1 - power) / (1 + power), score);
}

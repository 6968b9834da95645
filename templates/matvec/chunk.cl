% -- A chunk of the input, ready to be multiplied by `words` words of codes in each of `lanes` lanes. The values come in
% -- the order of a lane's codes. Both functions end in `_KIND`, and `dot(values, codes, sums)` multiplies bytes.
% takes(lanes, words, kind, dot)
% local F, I, U = vector(types.f32, lanes), vector(types.i32, lanes), vector(types.u32, lanes)
% local per_word, per_byte, mask = 32 // bits, 8 // bits, (1 << bits) - 1
% local count = words * per_word
% use("chunk", "matvec/chunk_type.cl", { lanes = lanes, count = count })
% if quantises then
// Rounds the values to 8 bits. The largest is found among their bits, so that a NaN wins.
INLINE void prepare_${kind}(const ${F} *values, chunk *x)
{
    ${U} largest = as_uint(0x1p-100f);
#pragma unroll
    for (int at = 0; at < ${count}; at++) {
        largest = max(largest, as_${U}(values[at]) & 0x7fffffff);
    }
    const ${F} factor = 127 / as_${F}(largest);
    ${I} total = 0;
%   for part = 0, words * per_byte - 1 do
%     local function rounded(byte)
%       local value = ("values[%d]"):format(part // per_byte * per_word + byte * per_byte + part % per_byte)
%       return ("(as_%s(%s) & 255) << %d"):format(U, multiply_add(value, "factor", "0x1.8p23f", lanes), 8 * byte)
%     end
    x->parts[${part}] = as_${I}(${each(4, rounded, " | ")});
    total = ${dot(("x->parts[%d]"):format(part), "0x01010101", "total")};
%   end
    x->total = convert_${F}(total);
    x->step = as_${F}(largest) * (1.0f / 127);
}

INLINE ${F} add_codes_${kind}(const chunk *x, const ${U} *codes, const ${F} scale, const ${F} zero, const ${F} sum)
{
    // The high half of a byte is multiplied where it lies.
    ${I} halves[] = {0, 0};
%   for part = 0, words * per_byte - 1 do
%     local half = part % per_byte
%     local own = ("as_%s(codes[%d] & %#xu)"):format(I, part // per_byte, mask * 0x01010101 << half * bits)
    halves[${half}] = ${dot(("x->parts[%d]"):format(part), own, ("halves[%d]"):format(half))};
%   end
    const ${I} products = halves[0] + (halves[1] >> 4);
    const ${F} centred = ${multiply_add("-zero", "x->total", ("convert_%s(products)"):format(F), lanes)};
    return ${multiply_add("centred", "scale * x->step", "sum", lanes)};
}
% else
// A code stays where it lies in its half of a word, so each value is lowered by as much.
INLINE void prepare_${kind}(const ${F} *values, chunk *x)
{
    x->total = 0;
%   for at = 0, count - 1 do
    x->total += values[${at}];
    x->parts[${at}] = values[${at}] * 0x1p-${at * bits % 16}f;
%   end
}

// A code under the exponent of 2^23 is a float that needs no conversion, which is slow on GPUs.
INLINE ${F} add_codes_${kind}(const chunk *x, const ${U} *codes, const ${F} scale, const ${F} zero, const ${F} sum)
{
    ${F} centred = -zero * x->total;
%   for at = 0, count - 1 do
%     local shift = at % per_word * bits
%     local raised = ("as_%s(codes[%d] >> %d & %#x | 0x4b000000)"):format(F, at // per_word, shift // 16 * 16,
%       mask << shift % 16)
    centred = ${multiply_add(raised .. " - 0x1p23f", ("x->parts[%d]"):format(at), "centred", lanes)};
%   end
    return ${multiply_add("centred", "scale", "sum", lanes)};
}
% end

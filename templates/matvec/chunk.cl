% -- A chunk of the input, ready to be multiplied by `words` words of codes in each of `lanes` lanes. The values come in
% -- the order of a lane's codes. Both functions end in `_KIND`, and `dot(values, codes, sums)` multiplies bytes.
% -- If it `has_signed_codes`, that takes them as signed.
% takes(lanes, words, kind, dot, has_signed_codes)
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
    x->part${part} = as_${I}(${each(4, rounded, " | ")});
    total = ${dot("x->part" .. part, "0x01010101", "total")};
%   end
    x->total = convert_${F}(total);
    x->step = as_${F}(largest) * (1.0f / 127);
}

INLINE ${F} add_codes_${kind}(const chunk *x, const ${U} *codes, const ${F} scale, const ${F} zero, const ${F} sum)
{
%   if not has_signed_codes then
    // The high half of a byte is multiplied where it lies.
%   end
    ${I} low = 0, high = 0;
%   for part = 0, words * per_byte - 1 do
%     local half = part % per_byte
%     local total, own = half == 0 and "low" or "high", ("& %#xu"):format(mask * 0x01010101 << half * bits)
%     if has_signed_codes then
%       total, own = "low", bits == 8 and "^ 0x80808080u" or (">> %d & 0x0f0f0f0fu"):format(half * bits)
%     end
    ${total} = ${dot("x->part" .. part, ("as_%s(codes[%d] %s)"):format(I, part // per_byte, own), total)};
%   end
%   local offset = has_signed_codes and bits == 8 and "128 - zero" or "-zero"
    const ${I} products = low + (high >> 4);
    const ${F} centred = ${multiply_add(offset, "x->total", ("convert_%s(products)"):format(F), lanes)};
    return ${multiply_add("centred", "scale * x->step", "sum", lanes)};
}
% else
// A code stays where it lies in its half of a word, so each value is lowered by as much.
INLINE void prepare_${kind}(const ${F} *values, chunk *x)
{
    x->total = 0;
%   for at = 0, count - 1 do
    x->total += values[${at}];
    x->part${at} = values[${at}] * 0x1p-${at * bits % 16}f;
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
    centred = ${multiply_add(raised .. " - 0x1p23f", "x->part" .. at, "centred", lanes)};
%   end
    return ${multiply_add("centred", "scale", "sum", lanes)};
}
% end

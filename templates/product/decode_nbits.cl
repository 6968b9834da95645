% -- Loads and decodes `lanes` block-quantised weights of one column, from a multiple of `lanes` along k.
% takes(lanes)
% local bits, F, U = nbits.bits, vector(types.f32, lanes), vector(types.u32, lanes)
% local bytes, per_word = math.max(lanes * bits // 8, 1), 32 // bits
% local words = math.max(bytes // 4, 1)
% local W = vector(types.u32, words)
typedef ${W} codes_x${lanes};

INLINE ${W} load_codes_x${lanes}(global const uchar *column, const ${offset_type} by_byte, const int k)
{
    global const uchar *const from = column + k / ${8 // bits} * by_byte;
% if lanes == 1 then
    return *from >> k % ${8 // bits} * ${bits};
% else
%   local whole = bytes < 4 and "ushort" or W
    if (by_byte == 1 && (size_t)from % ${bytes} == 0) {
        return *(global const ${whole} *)from;
    }
    return as_${whole}(${build(types.u8, bytes, "from[# * by_byte]")});
% end
}

// A code under the exponent of 2^23 is a float that needs no conversion, which is slow on GPUs.
INLINE ${F} decode_codes_x${lanes}(const ${W} codes, const float scale, const float zero)
{
    const ${U} spread = ${build(types.u32, lanes, function(at) return lane("codes", at // per_word, words) end)};
    const ${U} shifts = ${build(types.u32, lanes, function(at) return at % per_word * bits end)};
    const ${F} raised = as_${F}(spread >> shifts & ${(1 << bits) - 1} | 0x4b000000);
    return (${nbits.has_whole_zeros and "raised - (zero + 0x1p23f)" or "raised - 0x1p23f - zero"}) * scale;
}
% if has_f16_factors then
%   local V, one, S = factor_type(lanes), factor_type(1), vector(types.u16, lanes)
%   local function half_word(at)
%     return ("(ushort)(%s >> %d)"):format(lane("codes", at // per_word, words), at * bits % 32 // 16 * 16)
%   end

INLINE ${V} factors_of_codes_x${lanes}(const ${W} codes, const float scale, const float zero)
{
    const ${S} spread = ${build(types.u16, lanes, half_word)};
    const ${S} shifts = ${build(types.u16, lanes, function(at) return at * bits % 16 end)};
    return (to_${V}(spread >> shifts & (ushort)${(1 << bits) - 1}) - (${one})zero) * (${one})scale;
}
% end

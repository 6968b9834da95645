// The mean of `count` integers, from the low and high words of their sum.${is_real and "" or " It rounds toward zero."}
% takes(name, is_signed, is_real)
% local whole = is_signed and "long" or "ulong"
INLINE ${is_real and "float" or whole} ${name}(const ulong2 sum, const ulong count)
{
    const bool negative = ${is_signed and "(long)sum.y < 0" or "false"};
    ulong low = negative ? -sum.x : sum.x, high = negative ? ~sum.y + (sum.x == 0) : sum.y;
% if is_real then
    const float mean = ((float)high * 0x1p64f + (float)low) / (float)count;
% else
    ulong mean = 0;
    if (high == 0) {
        mean = low / max(count, 1UL);
    } else {
        // Long division. The high word is below the count, and becomes the remainder.
        for (int bit = 0; bit < 64; bit++, low <<= 1) {
            high = high << 1 | low >> 63;
            mean = mean << 1 | (high >= count);
            high -= high >= count ? count : 0;
        }
    }
% end
    return negative ? -mean : mean;
}

// A vector of words at any alignment, cut out of 16-byte loads where three elements on either side may be read.
// A load for each lane would cost far more, as neighbouring work-items are a whole vector apart.
% takes(name, operand)
% local lanes, V = operand.lanes, operand.vector
INLINE ${V} ${name}(global const ${operand.storage} *pointer, const bool roomy)
{
    const uint skipped = (uint)(size_t)pointer / 4 & 3;
    if (skipped > 0 && !roomy) {
        return vload${lanes}(0, pointer);
    }
    global const uint4 *const quad = (global const uint4 *)(pointer - skipped);
    const uint4 ${each(lanes // 4, "q# = quad[#]")}, q${lanes // 4} = skipped ? quad[${lanes // 4}] : 0;
% for at = 0, lanes do
    const uint w${at} = skipped & 2 ? ${lane_of("q", at + 2, 4)} : ${lane_of("q", at, 4)};
% end
    return as_${V}(${build(types.u32, lanes, function(at) return ("skipped & 1 ? w%d : w%d"):format(at + 1, at) end)});
}

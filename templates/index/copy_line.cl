% -- Copies a part of the root's line to the output. Its vectors may overlap.
% -- Reads: s, line, low, high, and the row's coordinates. Declares: count.
% takes(root, pitch)
% local type = root.type
const int count = (high - low) * ${depth(root) * type.size};
for (int plane = 0; plane < ${planes(root)}; plane++) {
    global uchar *to = (global uchar *)&${output_at("low", "plane")};
    uchar *from = (uchar *)(line + plane * ${pitch});
% for _, lanes in ipairs({ 16, 2 }) do
%   local words = use("loose_uint" .. lanes, "lib/loose_vector.cl", { type = types.u32, lanes = lanes })
    if (count >= ${4 * lanes}) {
        for (int i = 0; i < count; i += ${4 * lanes}) {
            const int at = min(i, count - ${4 * lanes});
            ((global ${words} *)(to + at))->lanes = ${peek("from + at", types.u32, lanes)};
        }
        continue;
    }
% end
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = 0; i < count; i++) {
        to[i] = from[i];
    }
}

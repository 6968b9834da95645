% -- Starts adding the products of one `stage` to the sums of each four warps, with wgmma. A descriptor holds a tile's
% -- address, the distance between its panels and between its groups of eight lines, all in chunks, and its swizzle.
% takes(shape, input, weights, place)
% local count, kind = shape.wide // 2, element == types.f16 and "f16" or "bf16"
const ulong layout = 1UL << 62 | 64UL << 32 | ${shape.depth * 8}UL << 16;
const ulong values = layout | (uint)(size_t)(${place(input, "warp_row & ~63", 0)}) >> 4 & 0x3fff;
const ulong weights = layout | (uint)(size_t)(${place(weights, 0, 0)}) >> 4 & 0x3fff;
__asm__ volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
for (int step = 0; step < ${shape.depth // 16}; step++) {
    __asm__ volatile("wgmma.mma_async.sync.aligned.m64n${shape.wide}k16.f32.${kind}.${kind} {"
% for first = 0, count - 1, 16 do
        "${each(16, function(at) return "%" .. first + at end)}${first + 16 < count and ", " or ""}"
% end
        "}, %${count}, %${count + 1}, 1, 1, 1, 0, ${weights.is_deep and 0 or 1};"
        : ${each(count, function(at) return ('"+f"(sums[0][%d][%d])'):format(at // 4, at % 4) end)}
        : "l"(values + step * 2), "l"(weights + step * ${weights.is_deep and 2 or 128}));
}
__asm__ volatile("wgmma.commit_group.sync.aligned;" ::: "memory");

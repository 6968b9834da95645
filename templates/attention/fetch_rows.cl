// Starts copying rows of a head to a tile. What is past the tensor is 0.
% takes(name, per_line)
INLINE void ${name}(local uint4 *tile, const int lines, global const ushort *from, const int first, const int end,
    const int width, const int by_row, const int by_column)
{
    if (by_column == 1 && (((uint)(size_t)from / 2 | by_row | width) & 7) == 0) {
#pragma unroll
        for (int i = 0; i < lines * ${per_line} / GROUP; i++) {
            const int line = item_number() / ${per_line} + i * (GROUP / ${per_line}), chunk =
                item_number() % ${per_line};
            copy_chunk(tile + ${ptx("swizzled")}(line, chunk, ${per_line}, lines),
                from + ((first + line) * by_row + chunk * 8), first + line < end && chunk * 8 < width ? 16 : 0);
        }
        return;
    }
    for (int at = item_number(); at < lines * ${8 * per_line}; at += GROUP) {
        const int line = at / ${8 * per_line}, column = at % ${8 * per_line};
        ((local ushort *)(tile + swizzled(line, column / 8, ${per_line}, lines)))[column % 8] =
            first + line < end && column < width ? from[(first + line) * by_row + column * by_column] : 0;
    }
}

// Reads up to 64 bytes along k from each of 16 columns, and gives a vector of the columns for each word. Bytes from
// `count` on are 0. Columns past the last repeat it. Offsets below `room` may be read.
% takes(name)
static __attribute__((noinline)) void ${name}(global const uchar *matrix, const int start, const int last_lane,
    const int by_column, const int by_byte, const int count, const int room, int16 *words)
{
    uint16 lines[16];
    const int farthest = start + max(last_lane * by_column, 0);
    if (by_byte == 1 && (count == 64 || farthest + 64 <= room)) {
        // Oclgrind miscomputes a clamp of vectors between scalars.
        const int16 kept = clamp(count - 4 * ${lane_numbers(types.i32, 16)}, (int16)0, (int16)4);
        const uint16 mask = ~(~(uint16)0 << as_uint16(4 * kept) << as_uint16(4 * kept));
        global const uchar *from = matrix + start;
#pragma unroll
        for (int lane = 0; lane < 16; from += lane++ < last_lane ? by_column : 0) {
            fetch_ahead(from + 16L * by_column);
            lines[lane] = ${loose_words("global", "from", 16)} & mask;
        }
    } else {
        uint16 gathered[16];
#pragma nounroll
        for (int lane = 0; lane < 16; lane++) {
            gathered[lane] = 0;
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = 0; at < count; at++) {
                ((uchar *)(gathered + lane))[at] = matrix[start + min(lane, last_lane) * by_column + at * by_byte];
            }
        }
#pragma unroll
        for (int lane = 0; lane < 16; lane++) {
            lines[lane] = gathered[lane];
        }
    }
    ${transposed("lines")};
% for at = 0, 15 do
    words[${at}] = as_int16(lines[${at}]);
% end
}

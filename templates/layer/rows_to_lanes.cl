// Reads `count` elements from each of 16 rows, as floats, and gives each row a lane of the vectors. Rows past the last
// repeat it.
% takes(name, type)
% local function floats(from, lanes)
%   local raw = lanes == 1 and ("*(%s)"):format(from) or load(from, type, lanes)
%   return convert(decode(raw, type, lanes), type.compute, types.f32, lanes)
% end
static __attribute__((noinline)) void ${name}(global const ${type.storage} *first, const int by_row,
    const int last_lane, const int by_element, const int count, float16 *vectors, const int by_vector)
{
    if (by_row == 0) {
        for (int at = 0; at < count; at++) {
            vectors[at * by_vector] = ${floats("first + at * by_element", 1)};
        }
    } else if (by_element == 1 && count >= 16) {
        for (int next = 0; next < count; next += 16) {
            const int at = min(next, count - 16);
            uint16 lines[16];
% for lane = 0, 15 do
            lines[${lane}] = as_uint16(${floats(("first + (min(%d, last_lane) * by_row + at)"):format(lane), 16)});
% end
            ${transposed("lines")};
% for line = 0, 15 do
            vectors[(at + ${line}) * by_vector] = as_float16(lines[${line}]);
% end
        }
    } else {
        for (int lane = 0; lane < 16; lane++) {
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = 0; at < count; at++) {
                const int from = min(lane, last_lane) * by_row + at * by_element;
                ((float *)(vectors + at * by_vector))[lane] = ${floats("first + from", 1)};
            }
        }
    }
}

% -- Copies `count` of k from each of the tile's rows to `packed`, from its row `first` on, and flips their bits.
% -- Padding, and the rest of the last word, is the filler. A run is one tap's channels, or a line of taps side by side.
% -- Reads: k_start, count, words, rows, padded_rows, filler, input_at[], top[], left[].
% -- Declares: is_contiguous, has_lines. Sets packed[] and, if the weights have zero points, row_sums[].
% takes(input, pitch, flip, first, is_signed)
% local function is_inside(down, right)
%   return ("(uint)(top[i] + %s) < (uint)job.y.source && (uint)(left[i] + %s) < (uint)job.x.source"):format(down, right)
% end
% local function copy(lanes)
%   local function copy_at(at)
                ${loose_words("private", "to + " .. at, lanes)} =
                    ${loose_words("global", "from + " .. at, lanes)} ^ ${flip} * 0x1010101u;
%   end
            for (int at = 0; at < length - ${4 * lanes}; at += ${4 * lanes}) {
                % copy_at("at")
            }
            % copy_at("length - " .. 4 * lanes)
% end
const bool is_contiguous = ${stride(input, "column")} == 1;
const bool has_lines = is_contiguous && job.x.dilation == 1 && ${stride(input, "x")} == job.channels;
for (int i = ${-first}; i < padded_rows - ${first}; i++) {
    uchar *const row = (uchar *)(packed + (i + ${first}) * ${pitch});
    if (i < 0 || i >= rows) {
        for (int at = 0; at < count; at += 64) {
            ${loose_words("private", "row + at", 16)} = filler * 0x1010101u;
        }
        continue;
    }
    ((uint *)row)[words - 1] = filler * 0x1010101u;
    for (int k = k_start, length; k < k_start + count; k += length) {
        % include("product/locate_k.cl", {})
        global const uchar *const from = (global const uchar *)in1 + (input_at[i] + input_shift);
        uchar *const to = row + (k - k_start);
        length = k_start + count - k;
% if has_window then
        const int taps = has_lines ? min(job.x.taps - tap_x, job.x.source - left[i] - right) : 1;
        if (!(${is_inside("down", "right")})) {
            length = min(length, job.channels - channel);
            for (int at = 0; at < length; at += 64) {
                ${loose_words("private", "to + at", 16)} = filler * 0x1010101u;
            }
            continue;
        }
        length = min(length, taps * job.channels - channel);
% end
        if (!is_contiguous || length < 4) {
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = 0; at < length; at++) {
                to[at] = from[at * ${stride(input, "column")}] ^ ${flip};
            }
        } else if (length >= 64) {
#pragma nounroll
            % copy(16)
        } else if (length >= 16) {
#pragma nounroll
            % copy(4)
        } else {
#pragma clang loop vectorize(disable) unroll(disable)
            % copy(1)
        }
    }
% if has_weights_zero then
    int total = k_start > 0 ? row_sums[i] : 0;
    for (int at = 0; at < count; at++) {
        total += ${is_signed and "(char)row[at] - (char)filler" or "row[at] - filler"};
    }
    row_sums[i] = total;
% end
}

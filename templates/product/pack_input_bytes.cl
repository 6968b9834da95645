% -- Copies `count` of k from each of the tile's rows to `packed`, from its row `first` on, and flips their bits.
% -- Padding, and the rest of the last word, is the filler. A run is one tap's channels, or a line of taps side by side.
% -- Reads: k_start, count, rows, padded_rows, filler, input_at[], top[], left[].
% -- Declares: fillers, is_contiguous, has_lines. Sets packed[] and, if the weights have zero points, row_sums[].
% takes(input, pitch, flip, first, is_signed)
% local function row_at(i)
%   return ("(uchar *)(packed + (%s) * %d)"):format(plus(i, first), pitch)
% end
% -- The last piece may overlap the one before it.
% local function copy(lanes)
%   local function copy_at(at)
            ${loose_words("private", "to + " .. at, lanes)} =
                ${loose_words("global", "from + " .. at, lanes)} ^ ${flip} * 0x1010101u;
%   end
%   if lanes == 16 then
#pragma nounroll
            for (int at = begin; at < end - 64; at += 64) {
                % copy_at("at")
            }
%   else
%     copy_at("begin")
%   end
%   copy_at("end - " .. 4 * lanes)
% end
const uint fillers = filler * 0x1010101u;
const bool is_contiguous = ${stride(input, "column")} == 1;
const bool has_lines = is_contiguous && job.x.dilation == 1 && ${stride(input, "x")} == job.channels;
for (int k = k_start, length; k < k_start + count; k += length) {
    % include("product/locate_k.cl", {})
    length = k_start + count - k;
% if has_window then
    const int taps = has_lines ? job.x.taps - tap_x : 1;
    length = min(length, taps * job.channels - channel);
% end
#pragma nounroll
    for (int i = 0; i < rows; i++) {
        global const uchar *const from = (global const uchar *)in1 + (input_at[i] + input_shift);
        uchar *const to = ${row_at("i")} + (k - k_start);
        int begin = 0, end = length;
% if has_window then
        const int source_x = left[i] + right;
        const bool is_line = (uint)(top[i] + down) < (uint)job.y.source;
        if (!is_line || source_x < 0 || source_x + taps > job.x.source) {
            for (int at = 0; at < length; at += 64) {
                ${loose_words("private", "to + at", 16)} = fillers;
            }
            begin = max(clamp(-source_x, 0, taps) * job.channels - channel, 0);
            end = is_line ? min(clamp(job.x.source - source_x, 0, taps) * job.channels - channel, length) : 0;
        }
% end
        if (!is_contiguous || end - begin < 4) {
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = begin; at < end; at++) {
                to[at] = from[at * ${stride(input, "column")}] ^ ${flip};
            }
% for _, lanes in ipairs({ 16, 8, 4, 2 }) do
        } else if (end - begin >= ${4 * lanes}) {
            % copy(lanes)
% end
        } else {
            % copy(1)
        }
    }
}
#pragma nounroll
for (int i = ${-first}; i < padded_rows - ${first}; i++) {
    uchar *const row = ${row_at("i")};
    ${loose_words("private", "row + count", 1)} = fillers;
    if (i < 0 || i >= rows) {
        for (int at = 0; at < count; at += 64) {
            ${loose_words("private", "row + at", 16)} = fillers;
        }
        continue;
    }
% if has_weights_zero then
    int total = k_start > 0 ? row_sums[i] : 0;
    for (int at = 0; at < count; at++) {
        total += ${is_signed and "(char)row[at] - (char)filler" or "row[at] - filler"};
    }
    row_sums[i] = total;
% end
}

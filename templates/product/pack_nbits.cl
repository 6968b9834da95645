% -- Fills one vector of the panel with `count` of k, decoded from the 16 columns that start at `first`.
% -- Reads: v, first, k_start, count, last_column.
% -- Declares: by_column, by_byte, last_lane, room, words[], scales, zeros. Sets panel[v].
% takes(inputs)
% local bits, per_word = nbits.bits, 32 // nbits.bits
% local transposed = use("transposed_words", "product/transposed_words.cl", {})
% local function of_columns(value_of)
%   return build(types.f32, 16, function(lane) return value_of(("(first + min(%d, last_lane))"):format(lane), "k") end)
% end
const int by_column = ${stride(inputs[2], "column")}, by_byte = ${stride(inputs[2], "channel")};
const int last_lane = min(last_column - first, 15);
const int room = max(last_column * by_column, 0) + (job.result.k + 15) / 16 * ${2 * bits};
int16 words[16];
float16 scales = 0, zeros = 0;
#pragma nounroll
for (int at = 0; at < count; at += ${per_word}) {
    const int k = k_start + at;
    if (at % ${16 * per_word} == 0) {
        ${transposed}(in2, first * by_column + k / ${8 // bits} * by_byte, last_lane, by_column, by_byte,
            min((count - at + 15) / 16 * ${2 * bits}, 64), room, words);
    }
    if (at == 0 || k % ${nbits.block} == 0) {
        scales = ${of_columns(nbits.scale)};
        zeros = ${of_columns(nbits.zero)};
    }
    const int16 word = words[at / ${per_word} % 16];
% for code = 0, per_word - 1 do
    panel[v][at + ${code}] = (convert_float16(word >> ${code * bits} & ${(1 << bits) - 1}) - zeros) * scales;
% end
}

// A line of resize. It first sums the input's rows into `columns`, and then sums those along the row. The memo holds,
// for each element of the line, the place of its first column and the weights of its taps.
% takes(name, stage)
% local SPAN, WEIGHTS, SLACK = 2048, 8192, 64
% local count, image, is_mean = depth(stage), stage.operands[1], stage.formula.factors ~= nil
% local along, most = stage.line.along, line_pitch(stage, line_length)
% local width, taps = "(int)" .. image.extents[along], stage.line.taps or "(int)" .. stage.named.taps_x
% local tap_x = use(name .. "_tap_x", "library/resize_tap.cl", { stage = stage, axis = "x" })
% local column_pitch = (SPAN + SLACK) * count
typedef struct {
    float weights[${WEIGHTS}] __attribute__((aligned(64)));
    float weight_sums[${most}];
    int places[${most}];
    int offsets[${most}]; // From the window of their vector.
    int windows[${most // 16}];
    int first, end;
    int left, right; // The input's pixels that the line reads. They may lie outside it.
    int reach; // The greatest offset.
} ${name}_memo;

INLINE int ${name}_length(const scope *s)
{
    const long by_span = (${SPAN - 32} - (long)${taps}) / (((long)${stage.named.step_x} >> 32) + 1);
    const long by_weights = (${WEIGHTS} / max(${taps}, 1) - 16) / ${count};
    const int length = clamp(min(by_span, by_weights), 1L, ${line_length}L);
    return length > 16 ? length & -16 : length;
}

INLINE void ${name}_prepare(const scope *s, ${name}_memo *memo, const int first, const int end, const int padded)
{
    const int left = memo->left;
% local tap = not stage.line.taps and "tap"
    for (int tap = 0; tap < ${tap and taps or 1}; tap++) {
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)
        for (int i = 0; i < padded; i++) {
            const int x = first + (uint)i / ${count} < end ? first + (uint)i / ${count} : end - 1;
            float weight;
%   for index = 0, (stage.line.taps or 1) - 1 do
            ${tap_x}(s, x, ${tap or index}, &weight);
            memo->weights[${tap or index} * padded + i] = weight;
%   end
%   if is_mean then
            memo->weight_sums[i] = (tap > 0 ? memo->weight_sums[i] : 0) + weight;
%   end
            memo->places[i] = (${tap_x}(s, x, 0, &weight) - left) * ${count} + (uint)i % ${count};
        }
    }
    int16 reaches = 0;
    for (int i = 0; i < padded && ${has_avx512()}; i += 16) {
        const int16 places = *(int16 *)(memo->places + i);
        // One of the first four lanes starts a pixel, and later pixels lie no further left.
        const int least = min(min(places.s0, places.s1), min(places.s2, places.s3));
        memo->windows[i >> 4] = least;
        *(int16 *)(memo->offsets + i) = places - least;
        reaches = max(reaches, places - least);
    }
    const int4 four = max(max(reaches.lo.lo, reaches.lo.hi), max(reaches.hi.lo, reaches.hi.hi));
    memo->reach = max(max(four.x, four.y), max(four.z, four.w));
}

INLINE ${line_head(name, stage)}
{
    const int padded = ((end - first) * ${count} + 15) & -16;
    const bool is_new = memo->first != first || memo->end != end;
    if (is_new) {
        float unused;
        memo->first = first;
        memo->end = end;
        memo->left = min(${tap_x}(s, first, 0, &unused), ${width} - 1) & -16;
        memo->right = max(${tap_x}(s, end - 1, ${taps} - 1, &unused) + 1, 1);
    }
    const int left = memo->left, right = memo->right;
    if ((long)right - left > ${SPAN} || (long)padded * ${taps} > ${WEIGHTS}) {
#pragma clang loop vectorize(disable) unroll(disable)
        % fill_by_pixels(stage, "first", "end")
        return;
    }
    if (is_new) {
        ${name}_prepare(s, memo, first, end, padded);
    }
    float columns[${planes(stage) * column_pitch}] __attribute__((aligned(64)));
    % include("library/resize_down.cl", { name = name, stage = stage, span = SPAN + 16, column_pitch = column_pitch })
    for (int plane = 0; plane < ${planes(stage)}; plane++) {
        float *column = columns + plane * ${column_pitch};
        for (int i = -left * ${count} - 1; i >= 0; i--) {
            column[i] = column[i + ${count}];
        }
        for (int i = (min(${width}, right) - left) * ${count}; i < (right - left) * ${count}; i++) {
            column[i] = column[i - ${count}];
        }
        % include("library/resize_across.cl", { stage = stage, taps = taps, most = most })
    }
}

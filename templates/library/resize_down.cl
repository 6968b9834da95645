% -- Sums the rows under an output row into `columns`, up to four at a time. A computed input's rows become lines first.
% -- Reads: s, left, right, and the row's coordinates. Declares: from, to, weight_sum, tap, and ahead or sources[]. Sets
% -- columns[].
% takes(name, stage, span, column_pitch)
% local image, count, along = stage.operands[1], depth(stage), stage.line.along
% local type, is_stored, source_pitch = image.type, image.kind == "memory", line_pitch(stage, span)
% local tap_y = use(name .. "_tap_y", "library/resize_tap.cl", { stage = stage, axis = "y" })
% local start = stage.line.taps and "-0.0f" or "0.0f"
% local function add_rows(rows)
float weights[${rows}];
int rows[${rows}];
#pragma unroll
for (int row = 0; row < ${rows}; row++) {
    const int y = ${tap_y}(s, ${coordinates(stage)[along - 1]}, tap + row, &weights[row]);
    rows[row] = clamp(y, 0, (int)${image.extents[along - 1]} - 1);
    weight_sum += weights[row];
}
%   if not is_stored then
#pragma nounroll
for (int row = 0; row < ${rows}; row++) {
    ${fill_line(image, { [along - 1] = "rows[row]" }, "from", "to", "sources[row]", source_pitch)};
}
%   end
for (int plane = 0; plane < ${planes(stage)}; plane++) {
    float *sums = columns + plane * ${column_pitch} + (from - left) * ${count};
%   for row = 0, rows - 1 do
%     if is_stored then
%       local at = { [along - 1] = ("rows[%d]"):format(row), [along] = "from", [stage.channel or 0] = "plane" }
    global const ${type.storage} *row${row} = &${element(image, at)};
%     else
    ${type.storage} *row${row} = sources[${row}] + plane * ${source_pitch};
%     end
%   end
    int i = 0;
    for (; i + 16 <= (to - from) * ${count}; i += 16) {
        float16 sum = tap > 0 ? *(float16 *)(sums + i) : ${start};
%   for row = 0, rows - 1 do
%     local raw = (is_stored and load or peek)(("row%d + i"):format(row), type, 16)
%     if is_stored then
        fetch_ahead(row${row} + i + ahead);
%     end
        sum = ${fast_fma(16)}((float16)weights[${row}], ${decode_pixels(raw, type)}, sum);
%   end
        *(float16 *)(sums + i) = sum;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (; i < (to - from) * ${count}; i++) {
        float sum = tap > 0 ? sums[i] : ${start};
%   for row = 0, rows - 1 do
        sum = ${fast_fma(1)}(weights[${row}], (float)${decode(("row%d[i]"):format(row), type, 1)}, sum);
%   end
        sums[i] = sum;
    }
}
% end
const int from = max(left, 0), to = min((right + 15) & -16, (int)${image.extents[along]});
float weight_sum = 0;
int tap = 0;
% if is_stored then
const long ahead = (long)s->${image.name}_stride${along - 2} * (((long)${stage.named.step_y} >> 32) + 1);
% else
${type.storage} sources[${stage.line.taps or 1}][${planes(stage) * source_pitch}] __attribute__((aligned(64)));
% end
% if stage.line.taps then
%   add_rows(stage.line.taps)
% else
%   for _, rows in ipairs(is_stored and { 4, 1 } or { 1 }) do
for (; tap + ${rows} <= (int)${stage.named.taps_y}; tap += ${rows}) {
    % add_rows(rows)
}
%   end
% end

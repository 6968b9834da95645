% -- Sums one plane's `column` along the row, into the line: sixteen elements at a time if their columns lie near each
% -- other, and otherwise four pixels at a time.
% -- Reads: column, memo, plane, padded, first, end, pitch, weight_sum. Declares: sums[]. Sets line[], and may go on to
% -- the next plane.
% takes(stage, taps, most)
% local count, type = depth(stage), stage.type
% local lanes = count == 3 and 4 or count
% local V, start = vector(types.f32, lanes), stage.line.taps and "-0.0f" or "0.0f"
% local unrolling = stage.line.taps and "unroll" or "nounroll"
% local function finish(sum)
%   if stage.formula.factors then
%     sum = ("%s / (%s * weight_sum)"):format(sum, peek("memo->weight_sums + i", types.f32, 16))
%   end
%   warm_output(stage, "i")
${peek("line + plane * pitch + i", type, 16)} = ${encode_pixels(sum, type)};
% end
% local function pick_from_windows(arguments)
for (int i = 0; i < padded; i += 16) {
    float *window = column + memo->windows[i >> 4];
    const int16 offsets = *(int16 *)(memo->offsets + i);
    float16 sum = ${start};
#pragma ${unrolling}
    for (int tap = 0; tap < ${taps}; tap++) {
        const float16 values = ${use("pick_near", "library/pick_near.cl", {})}(${arguments});
        sum = ${fast_fma(16)}(*(float16 *)(memo->weights + tap * padded + i), values, sum);
    }
    % finish("sum")
}
continue;
% end
% if (stage.line.taps or 1) > 1 then
// One window may do for all the taps, which saves loads.
if (${has_avx512()} && memo->reach + ${(taps - 1) * count} < 32) {
    % pick_from_windows("window, offsets + tap * " .. count)
}
% end
if (${has_avx512()} && memo->reach < 32) {
    % pick_from_windows(("window + tap * %d, offsets"):format(count))
}
float sums[${most + 16}] __attribute__((aligned(64)));
for (int i = 0; i < (end - first) * ${count}; i += ${4 * count}) {
% for pixel = 0, 3 do
    const int at${pixel} = min(${plus("i", pixel * count)}, (end - first - 1) * ${count});
    float *column${pixel} = column + memo->places[at${pixel}];
    ${V} sum${pixel} = ${start};
% end
#pragma ${unrolling}
    for (int tap = 0; tap < ${taps}; tap++) {
% for pixel = 0, 3 do
%   local values = peek(("column%d + tap * %d"):format(pixel, count), types.f32, lanes)
        sum${pixel} = ${fast_fma(lanes)}((${V})memo->weights[tap * padded + at${pixel}], ${values}, sum${pixel});
% end
    }
% for pixel = 0, 3 do
    ${peek(plus("sums + i", pixel * count), types.f32, lanes)} = sum${pixel};
% end
}
for (int i = 0; i < padded; i += 16) {
    % finish("*(float16 *)(sums + i)")
}

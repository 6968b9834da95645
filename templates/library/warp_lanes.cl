% -- Reads the taps of sixteen pixels of a warp, one pixel at a time. If it `is_sure`, they all lie in the image.
% -- Reads: tops[], lefts[]. Declares: values[]. Sets taps[].
% takes(stage, side, is_sure)
% local formatter, input, image = formatter_of(stage), stage.formula.inputs[1], stage.operands[1]
% local along, count = stage.line.along, channels(stage)
% local at = { [along - 1] = "tops[lane] + row", [along] = "lefts[lane] + column", [stage.channel or 0] = "k" }
% local sure = 0 -- A bit for each axis that needs no check.
% if is_sure then
%   sure = (1 << #stage.extents) - 1
% elseif stage.channel then
%   sure = 1 << stage.channel - 1
% end
float values[${side}][${side}][${count}][16] __attribute__((aligned(64)));
#pragma clang loop vectorize(disable) unroll(disable)
for (int lane = 0; lane < 16; lane++) {
#pragma nounroll
    for (int row = 0; row < ${side}; row++) {
#pragma ${is_sure and "unroll" or "nounroll"}
        for (int column = 0; column < ${side}; column++) {
#pragma unroll
            for (int k = 0; k < ${count}; k++) {
                values[row][column][k][lane] =
                    ${formatter:reader(input, image)}(s, false, ${sure}, ${table.concat(at, ", ")});
            }
        }
    }
}
% for row = 0, side - 1 do
%   for column = 0, side - 1 do
%     for k = 0, count - 1 do
taps[${row}][${column}][${k}] = *(float16 *)values[${row}][${column}][${k}];
%     end
%   end
% end

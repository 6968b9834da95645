% -- Reads the taps of sixteen pixels of a warp from an image of bytes, as some `words` of each row. All lie in the
% -- image. Reads: top, left. Declares: row_stride, offsets[]. Sets taps[].
% takes(stage, side, words)
% local image, along = stage.operands[1], stage.line.along
% local load_words = use("load_words" .. words, "library/load_words.cl", { count = words })
% local function row_start(row, plane)
%   return "&" .. element(image, { [along - 1] = row, [along] = 0, [stage.channel or 0] = plane })
% end
const int row_stride = s->${image.name}_stride${along - 2};
int offsets[16] __attribute__((aligned(64)));
*(int16 *)offsets = top * row_stride + left * ${depth(stage)};
// Most warps go down the image as the result does, and a CPU's prefetcher does not follow a slanted path.
% for lane = 0, 15, 2 do
fetch_ahead(${row_start(0, 0)} + (${side + 2}L * row_stride) + ((volatile int *)offsets)[${lane}]);
% end
% for plane = 0, planes(stage) - 1 do
%   for row = 0, side - 1 do
{
    uint16 words[${words}];
    ${load_words}(${row_start(row, plane)}, offsets, words);
%     for byte = 0, side * depth(stage) - 1 do
%       local column, k = byte // depth(stage), plane + byte % depth(stage)
    taps[${row}][${column}][${k}] = convert_float16(as_int16(words[${byte // 4}] >> ${byte % 4 * 8} & 255));
%     end
}
%   end
% end

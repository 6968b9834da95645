% -- Fills `packed` with one line of each patch's transformed input. A last vector of channels overlaps the one before
% -- it, or the room before its row.
% -- Reads: line, k_start, count, padded_rows, images[], ys[], xs[]. Declares: kept_line, added_line, sign.
% takes(input, pitch, tile)
% local store = use("store_private_x16", "product/store_private.cl", { lanes = 16 })
% local function pixel(which, right)
%   local at = ("%s_at + (left + %d * job.x.dilation) * %s + k"):format(which, right, stride(input, "x"))
%   return ("(has_%s & has_x%d ? %s : (%s)0)"):format(which, right, widened_at(input, at, 16), SUM16)
% end
// The lines are d0 - d2, d1 + d2, d2 - d1 and d1 - d3.
const int kept_line = line == 3 ? 1 : line, added_line = line < 2 ? 2 : 2 * line - 3;
const ${SUM16} sign = line == 1 ? 1 : -1;
for (int i = 0; i < padded_rows; i++) {
    const int left = xs[i] - job.x.before;
% for _, which in ipairs({ "kept", "added" }) do
    const int ${which}_y = ys[i] - job.y.before + ${which}_line * job.y.dilation;
    const bool has_${which} = (uint)${which}_y < (uint)job.y.source;
    const int ${which}_at = images[i] * ${stride(input, "image")} + ${which}_y * ${stride(input, "y")} + k_start;
% end
% for right = 0, 3 do
    const bool has_x${right} = (uint)(left + ${right} * job.x.dilation) < (uint)job.x.source;
% end
#pragma nounroll
    for (int next = 0; next < count; next += 16) {
        const int k = min(next, count - 16);
% for right = 0, 3 do
        const ${SUM16} d${right} = ${multiply_add("sign", pixel("added", right), pixel("kept", right), 16)};
% end
% for place, value in ipairs({ "d0 - d2", "d1 + d2", "d2 - d1", "d1 - d3" }) do
        ${store}(packed + (${(place - 1) * tile.rows} + i) * ${pitch} + k, ${value});
% end
    }
}

// A dense output, written in whole aligned vectors. Only those that are neither all data nor all constant are
// gathered.
% takes(step, out, inputs, lanes)
% kernel(function()
    % split_into_vectors("job.count")
    const int width = job.size[0];
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        const uint row_number = divide(i, job.by_size[0]);
        const int column = i - row_number * width;
        int row;
        % find_row("row", "row_number")
        const int position = (int)job.origin[0] + column, left = width - column;
        ${out.vector} result;
        if (row >= 0 && position >= 0 && position + ${lanes} <= (int)job.extent[0] && left >= ${lanes}) {
            const bool roomy = position >= 4 && position + ${lanes + 4} <= (int)job.extent[0];
            result = ${apply(step, lanes, inputs[1]:load("@ + row + position", "roomy"))};
        } else if (left >= ${lanes} && job.mode == KILN_PAD_CONSTANT &&
            (row < 0 || position <= ${-lanes} || position >= (int)job.extent[0])) {
            result = (${out.vector})${border(true)};
        } else {
            int next_row = 0;
            if (left < ${lanes}) {
                % find_row("next_row", "row_number + 1")
            }
%   for l = 0, lanes - 1 do
%     local in_row = l .. " < left"
%     local place = ("position + (%s ? %d : %d - width)"):format(in_row, l, l)
            ${lane("result", l, lanes)} = ${find_element(in_row .. " ? row : next_row", place)};
%   end
        }
        ${out:store("@ + i", "result")};
    }
    % include("pad/rows_edges.cl")
% end)

// A dense output, written in whole aligned vectors. Only those that touch a border are gathered.
% takes(out, inputs, lanes)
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
            result = ${inputs[1]:load("@ + row + position", "roomy")};
        } else {
            int next_row = 0;
            if (left < ${lanes}) {
                % find_row("next_row", "row_number + 1")
            }
            ${out.storage} gathered[${lanes}];
#pragma unroll
            for (int l = 0; l < ${lanes}; l++) {
                gathered[l] = ${find_element("l < left ? row : next_row", "position + (l < left ? l : l - width)")};
            }
            result = ${out:build("gathered[#]")};
        }
        ${out:store("@ + i", "result")};
    }
    % include("pad/rows_edges.cl")
% end)

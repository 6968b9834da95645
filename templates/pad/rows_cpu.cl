// A dense output, written in whole aligned vectors. One that touches a border is put together in private memory,
// from a vector of each row's data and single elements for the border.
% takes(step, out, inputs, lanes, profile)
% local function load_data(pointer) return apply(step, lanes, inputs[1]:load(pointer)) end
% kernel(function()
    % split_into_vectors("job.count")
    const int width = job.size[0], extent = job.extent[0];
    int column = width, row = 0;
    uint row_number = 0;
#pragma nounroll
    for (uint i = first; i < end; i += ${lanes}, column += ${lanes}) {
        if (column >= width) {
            row_number = divide(i, job.by_size[0]);
            column = i - row_number * width;
            % find_row("row", "row_number")
        }
        const int position = (int)job.origin[0] + column, left = width - column;
        ${out.vector} result;
        if (row >= 0 && position >= 0 && position + ${lanes} <= extent && left >= ${lanes}) {
            fetch_ahead(in1 + row + position + ${profile.prefetch_bytes // out.size});
            result = ${load_data("@ + row + position")};
        } else if (row < 0 && left >= ${lanes}) {
            result = (${out.vector})${border(true)};
        } else {
            int next_row = 0;
            if (left < ${lanes}) {
                % find_row("next_row", "row_number + 1")
            }
            // A row's vector may hang over either end.
            ${out.storage} spacious[${3 * lanes}], *const gathered = spacious + ${lanes};
            const int next_start = left - (int)job.origin[0];
            int first_data = ${lanes}, data_end = ${lanes}, next_data = ${lanes};
            if (row >= 0 && extent >= ${lanes} && position > ${-lanes} && position < extent &&
                left >= min(extent - position, ${lanes})) {
                const int from = clamp(position, 0, extent - ${lanes});
                vstore${lanes}(${load_data("@ + row + from")}, 0, gathered + from - position);
                first_data = max(-position, 0);
                data_end = min(extent - position, ${lanes});
                if (next_row >= 0 && next_start >= left && next_start < ${lanes}) {
                    vstore${lanes}(${load_data("@ + next_row")}, 0, gathered + next_start);
                    next_data = next_start;
                }
            }
#pragma nounroll
            for (int l = first_data ? 0 : data_end; l < next_data; l = l + 1 == first_data ? data_end : l + 1) {
                gathered[l] = ${find_element("l < left ? row : next_row", "position + (l < left ? l : l - width)")};
            }
            result = vload${lanes}(0, gathered);
        }
        ${out:store("@ + i", "result", "job.stream")};
    }
    % include("pad/rows_edges.cl")
% end)

// A dense output. Short rows are written one by one, and long ones in whole aligned vectors. There a stretch of data,
// or of a constant border, takes one loop. Any other vector is put together in private memory.
% takes(step, out, inputs, lanes, run, profile)
% local function load_data(pointer) return apply(step, lanes, inputs[1]:load(pointer)) end
% kernel(function()
    const int width = job.size[0], extent = job.extent[0];
    // Only aligned vectors can be streamed, which repays their cost sooner.
    if (job.rank > 1 && width < (job.stream ? ${12 * lanes} : ${32 * lanes})) {
        % include("pad/whole_rows.cl", { step = step, out = out, input = inputs[1], run = run, profile = profile })
        return;
    }
    % split_into_vectors("job.count")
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
        const bool is_data = row >= 0 && (uint)position < (uint)extent;
        const int alike = row < 0 || position >= extent ? left : min(left, is_data ? extent - position : -position);
        const int stretch = is_data || job.mode == KILN_PAD_CONSTANT ? min((uint)alike, end - i) & ${-lanes} : 0;
        if (stretch > 0) {
            global ${out.storage} *const to = out + i;
            if (is_data) {
                global const ${inputs[1].storage} *const from = in1 + row + position;
#pragma nounroll
                for (long at = 0; at < stretch; at += ${lanes}) {
                    fetch_ahead(from + at + ${profile.prefetch_bytes // out.size});
                    ${out:store("to + at", load_data("from + at"), "job.stream")};
                }
            } else {
#pragma nounroll
                for (long at = 0; at < stretch; at += ${lanes}) {
                    ${out:store("to + at", ("(%s)%s"):format(out.vector, border(true)), "job.stream")};
                }
            }
            i += stretch - ${lanes};
            column += stretch - ${lanes};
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
                const int source = ${find_source("l < left ? row : next_row", "position + (l < left ? l : l - width)")};
                gathered[l] = ${element_at("source")};
            }
            ${out:store("@ + i", ("vload%d(0, gathered)"):format(lanes), "job.stream")};
        }
    }
    % include("pad/rows_edges.cl", { rank = limits.KILN_PAD_ROWS_RANK, stride = 1 })
% end)

% local type, fold = family.output, use("fold_int", "move/fold.cl", { index = "int" })
% local T = type.storage
// The offset of a row's data, or -1 if the row is all constant.
INLINE int ${kernel.name}_row(const kiln_box_job job, const kiln_operand in1_info, uint rest)
{
    int offset = 0;
    bool outside = false;
    % include("move/each_axis.cl", { from = 1, most = 4 })
        int position = (int)job.origin[axis] + coordinate;
        if ((uint)position >= (uint)job.extent[axis]) {
            outside = true;
            position = ${fold}(position, job.extent[axis], job.fold);
        }
        offset += position * (int)in1_info.delta[axis];
    }
    return outside && job.fold == KILN_FOLD_CONSTANT ? -1 : offset;
}

// `position` counts elements from the start of the row's data.
INLINE ${T} ${kernel.name}_element(const kiln_box_job job, global const ${T} *in1, const int row, int position)
{
    const bool outside = (uint)position >= (uint)job.extent[0];
    if (row < 0 || (outside && job.fold == KILN_FOLD_CONSTANT)) {
        return job.value;
    }
    if (outside) {
        const int unit = job.unit;
        const int pixel = position < 0 ? -1 - (int)divide(-1 - position, job.by_unit) : (int)divide(position, job.by_unit);
        position += (${fold}(pixel, divide(job.extent[0], job.by_unit), job.fold) - pixel) * unit;
    }
    return in1[row + position];
}

// A dense output, written in whole aligned vectors. Only those that touch a border are gathered.
% include("common/entry.cl", { job = "kiln_box_job" })
    % include("map/split.cl", { align = "true" })
    const int width = job.size[0];
    int column = width, row = 0;
    uint row_number = 0;
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}, column += ${lanes}) {
        if (${serial and "column >= width" or "true"}) {
            row_number = divide(i, job.by_size[0]);
            column = i - row_number * width;
            row = ${kernel.name}_row(job, in1_info, row_number);
        }
        const int position = (int)job.origin[0] + column, left = width - column;
        ${vector(type, lanes)} result;
        if (row >= 0 && position >= 0 && position + ${lanes} <= (int)job.extent[0] && left >= ${lanes}) {
            const bool roomy = position >= 4 && position + ${lanes + 4} <= (int)job.extent[0];
% if serial then
            fetch_ahead(in1 + row + position + ${2048 // type.size});
% end
            result = ${load("in1 + row + position", type, lanes, "roomy")};
        } else {
            const int next_row = left < ${lanes} ? ${kernel.name}_row(job, in1_info, row_number + 1) : 0;
% if serial then
            // Each row's data comes as one vector, which may hang over either end.
            ${T} spacious[${3 * lanes}], *const gathered = spacious + ${lanes};
            const int extent = job.extent[0], next_start = left - (int)job.origin[0];
            int first_data = ${lanes}, data_end = ${lanes}, next_data = ${lanes};
            if (row >= 0 && extent >= ${lanes} && position > ${-lanes} && position < extent && left >= min(extent - position, ${lanes})) {
                const int from = clamp(position, 0, extent - ${lanes});
                vstore${lanes}(${load("in1 + row + from", type, lanes)}, 0, gathered + from - position);
                first_data = max(-position, 0);
                data_end = min(extent - position, ${lanes});
                if (next_row >= 0 && next_start >= left && next_start < ${lanes}) {
                    vstore${lanes}(${load("in1 + next_row", type, lanes)}, 0, gathered + next_start);
                    next_data = next_start;
                }
            }
#pragma nounroll
            for (int l = first_data ? 0 : data_end; l < next_data; l = l + 1 == first_data ? data_end : l + 1) {
% else
            ${T} gathered[${lanes}];
#pragma unroll
            for (int l = 0; l < ${lanes}; l++) {
% end
                gathered[l] = ${kernel.name}_element(job, in1, l < left ? row : next_row, position + (l < left ? l : l - width));
            }
            result = vload${lanes}(0, gathered);
        }
        ${store("out + i", "result", type, lanes, "job.stream")};
    }
    % include("map/edges.cl")
        row_number = divide(i, job.by_size[0]);
        row = ${kernel.name}_row(job, in1_info, row_number);
        out[i] = ${kernel.name}_element(job, in1, row, (int)job.origin[0] + (int)(i - row_number * width));
    }
}

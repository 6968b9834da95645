% -- A CPU writes each row that starts in its part of the output, front to back. A vector may hang over the end of a
% -- border, because what comes next overwrites it.
% -- Reads: width, extent. Declares: origin, data, data_end, start, end_row, last_vector, constants, ahead, row,
% -- rows_alike.
% takes(step, out, input, run, profile)
% local lanes = out.lanes
% local function each_vector(from, to, value)
#pragma nounroll
        for (long column = ${from}; column < ${to}; column += ${lanes}) {
            ${out:store("to + column", value)};
        }
% end
% local function each_element(from, to)
#pragma clang loop vectorize(disable) unroll(disable)
        for (int column = ${from}; column < ${to}; column++) {
            to[column] = ${element_at(find_source("row", "origin + column"))};
        }
% end
const int origin = job.origin[0], data = clamp(-origin, 0, width), data_end = clamp(extent - origin, 0, width);
const uint start = min(group_number() * ${run * lanes}, job.count);
const uint end_row = (min(start + ${run * lanes}, job.count) + width - 1) / width;
global ${out.storage} *const last_vector = out + (long)end_row * width - ${lanes};
const ${out.vector} constants = ${out:repeated(border(true))};
const long ahead = in1_info.delta[1] * (${profile.prefetch_bytes // 2 // out.size} / width + 1);

int row = 0, rows_alike = 0;
#pragma nounroll
for (uint number = (start + width - 1) / width; number < end_row; number++, rows_alike--) {
    if (rows_alike > 0) {
        row += row < 0 ? 0 : (int)in1_info.delta[1];
    } else {
        % find_row("row", "number")
        const int coordinate = number - divide(number, job.by_size[1]) * job.size[1];
        const int index = job.origin[1] + coordinate;
        rows_alike = index < 0 ? 1 : clamp((int)job.extent[1] - index, 1, (int)job.size[1] - coordinate);
    }
    global ${out.storage} *const to = out + (long)number * width;
    global const ${input.storage} *const from = in1 + row + origin;
    fetch_ahead(to + ${profile.prefetch_bytes // 2 // out.size});
    if (to + width > last_vector) {
        % each_element(0, "width")
    } else if (row < 0) {
        % each_vector(0, "width", "constants")
    } else {
        fetch_ahead(from + ahead + data);
        fetch_ahead(from + ahead + data_end - 1);
        % each_vector(0, "data", "constants")
        if (data_end - data >= ${lanes}) {
#pragma nounroll
            for (long column = data; column < data_end; column += ${lanes}) {
                const long at = min(column, data_end - ${lanes}L);
                ${out:store("to + at", apply(step, lanes, input:load("from + at")))};
            }
        } else {
            % each_element("data", "data_end")
        }
        if (job.mode == KILN_PAD_CONSTANT) {
            % each_vector("data_end", "width", "constants")
        } else {
            % each_element(0, "data")
            % each_element("data_end", "width")
        }
    }
}

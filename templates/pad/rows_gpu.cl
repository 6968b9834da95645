// A dense output, written in whole aligned vectors. One that holds the end of a row's data, or the start of the next
// row's, is loaded from there whole and then masked. Only a border that is not constant is gathered.
% takes(step, out, inputs, lanes)
% local input, blend = inputs[1], use("blend", "pad/blend.cl", { operand = out })
% kernel(function()
    % split_into_vectors("job.count")
    const int width = job.size[0], extent = job.extent[0];
    const ${out.carrier} constants = ${out:pack(out:repeated(border(true)))};
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        const uint row_number = divide(i, job.by_size[0]);
        const int column = i - row_number * width;
        const int position = (int)job.origin[0] + column, left = width - column, next_position = position - width;
        int row, next_row = -1;
        % find_row("row", "row_number")
        if (left < ${lanes} && (next_position > ${-lanes} || job.mode != KILN_PAD_CONSTANT)) {
            % find_row("next_row", "row_number + 1")
        }
        const int at = row + position, next_at = next_row + next_position, last_roomy = job.highest - ${lanes + 2};
        const bool loads = row >= 0 && position > ${-lanes} && position < extent, loads_next = next_row >= 0;
        const bool roomy = !loads || (at >= 3 && at <= last_roomy);
        const bool is_data = loads && position >= 0 && position + ${lanes} <= extent && left >= ${lanes};
        ${out.carrier} result = constants;
        if (is_data || (job.mode == KILN_PAD_CONSTANT && roomy &&
            (!loads_next || (next_at >= 3 && next_at <= last_roomy)))) {
            ${input.carrier} own = 0, next = 0;
            if (loads) {
                own = ${input:pack(input:load("@ + at", "roomy"))};
            }
            if (loads_next) {
                next = ${input:pack(input:load("@ + next_at", "true"))};
            }
            if (loads) {
                result = ${out:pack(apply(step, lanes, input:unpack("own")))};
                result = is_data ? result : ${blend}(constants, result, -position, extent - position);
            }
            if (loads_next) {
                const ${out.carrier} next_result = ${out:pack(apply(step, lanes, input:unpack("next")))};
                result = ${blend}(result, next_result, max(left, -next_position), extent - next_position);
            }
        } else {
            ${out.vector} gathered;
%   for l = 0, lanes - 1 do
%     local in_row = l .. " < left"
%     local place = plus(("(%s ? position : next_position)"):format(in_row), l)
            ${lane("gathered", l, lanes)} = ${element_at(find_source(in_row .. " ? row : next_row", place))};
%   end
            result = ${out:pack("gathered")};
        }
        ${out:store_aligned("@ + i", out:unpack("result"))};
    }
    % include("pad/rows_edges.cl", { rank = limits.KILN_PAD_ROWS_RANK, stride = 1 })
% end)

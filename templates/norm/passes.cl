// Each work-item takes whole rows, and reads each for its mean, for its deviations, and to write it.
% takes(inputs, lanes)
% local input = inputs[1]
% local function value(column, count)
%   return widened_at(input, ("in1_row + %s * %s"):format(column, lanes == 1 and stride(input, "column") or 1), count)
% end
% -- Declares the sum of `add(total, value, count)`. Two totals hide the latency of adding.
% local function sum(name, add)
    ${floats} ${name}_even = 0, ${name}_odd = 0, ${name}_even_settled = 0;
    for (column = 0; column + ${2 * lanes} <= job.result.columns; column += ${2 * lanes}) {
        ${name}_even = ${add(name .. "_even", value("column", lanes), lanes)};
        ${name}_odd = ${add(name .. "_odd", value(("(column + %d)"):format(lanes), lanes), lanes)};
        if ((column + ${2 * lanes}) % ${64 * lanes} == 0) {
            ${name}_even += ${name}_odd;
            ${name}_odd = 0;
            % settle(name .. "_even", lanes)
        }
    }
    float ${name} = ${sum_of((("@_even + @_odd + @_even_settled"):gsub("@", name)), lanes)};
#pragma nounroll
    for (; column < job.result.columns; column++) {
        ${name} = ${add(name, value("column", 1), 1)};
    }
% end
% tile_kernel({}, function()
    const bool takes_vectors = ${takes_vectors(lanes)};
    for (int row = first_row + self; row < min(first_row + job.result.tile_rows, job.result.rows); row += GROUP) {
        % locate_row("row")
        % find_rows()
        const ${offset_type} in1_row = ${row_offset(input)};
        int column;
    % if is_centred then
    %   sum("total", function(total, x) return total .. " + " .. x end)
    % end
        const float mean = ${is_centred and "total / job.result.columns" or 0};
    % sum("squares", function(total, x, count) return multiply_add(x .. " - mean", x .. " - mean", total, count) end)
        const float gain = ${gain_of("squares")};
    % if lanes > 1 then
        for (int next = 0; takes_vectors && next < job.result.columns; next += ${lanes}) {
            column = min(next, job.result.columns - ${lanes});
            fetch_ahead(in1 + in1_row + ${stride(input, "x")} + next);
            % put_normalised(value("column", lanes) .. " - mean", "column", lanes, "job.stream")
        }
    % end
#pragma nounroll
        for (column = 0; ${lanes > 1 and "!takes_vectors && " or ""}column < job.result.columns; column++) {
            % put_normalised(value("column", 1) .. " - mean", "column", 1)
        }
    }
% end)

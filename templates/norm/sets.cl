// Each work-item takes one set, and reads it for its mean, for its deviations, and to write it.
% takes()
% local function each_value(body)
#pragma nounroll
    for (int row = 0; row < job.result.rows; row++) {
        % locate_row("row")
        % find_rows()
#pragma nounroll
        for (int column = first_column; column < first_column + job.set_columns; column++) {
            const float value = ${element_at("column", 1)};
            % body()
        }
    }
% end
% -- Adds to the NAME of a set, and keeps what rounding takes off in NAME_error.
% local function add(name, term)
    const float corrected = ${term} - ${name}_error, next = ${name} + corrected;
    ${name}_error = isinf(next) ? 0 : next - ${name} - corrected;
    ${name} = next;
% end
% tile_kernel({ by_item = true }, function()
    const float count = (float)job.result.rows * job.set_columns;
    float total = 0, total_error = 0, squares = 0, squares_error = 0;
    % each_value(function() add("total", "value") end)
    const float mean = total / count;
    % each_value(function() add("squares", "(value - mean) * (value - mean)") end)
    const float gain = ${gain_of("squares", "count")};
    % each_value(function() put_normalised("value - mean", "column", 1) end)
% end)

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
% local function sum(name, term)
    float ${name} = 0, ${name}_settled = 0;
%   each_value(function()
    ${name} += ${term};
%     settle(name, 1)
%   end)
% end
% tile_kernel({ by_item = true }, function()
    const float count = (float)job.result.rows * job.set_columns;
    % sum("total", "value")
    const float mean = total_settled / count;
    % sum("squares", "(value - mean) * (value - mean)")
    const float gain = ${gain_of("squares_settled", "count")};
    % each_value(function() put_normalised("value - mean", "column", 1) end)
% end)

// A work-group takes a tile, and reads it for its means, for its deviations, and to write it. Its work-items lie
// across the tile's vectors, and then down its rows. columns_job.h says how several tiles share a set.
% takes(inputs, lanes)
% local most = limits.KILN_MOST_NORM_COLUMNS
% -- Calls `body(count)` for each slot, with its first row `down` and its `column` in the tile.
% local function each_slot(body)
%   branches({ lanes, 1 }, function() return "takes_vectors" end, function(count)
#pragma nounroll
    for (int slot = self; slot < across * downs; slot += GROUP) {
        const int down = slot / across, column = min(slot % across * ${count}, columns - ${count});
        % body(count)
    }
%   end)
% end
% local function held(array, count)
%   return count > 1 and ("vload%d(0, %s + column)"):format(count, array) or array .. "[column]"
% end
% -- A CPU's one work-item takes every row, so it need only find where each line of them starts.
% local function each_value(count, from, to, body)
%   local function visit()
        const ${sum_type(count)} value = ${element_at("(first_column + column)", count)};
        % body()
%   end
#pragma ${count > 1 and not on_cpu and "unroll 4" or "nounroll"}
    for (int row = ${from}; row < ${to}; row += downs) {
        % locate_row("row")
%   if on_cpu then
        const int first_x = x, last_x = downs > 1 ? x : min(x + ${to} - row, job.result.width) - 1;
        row += last_x - first_x;
#pragma nounroll
        for (int x = first_x; x <= last_x; x++) {
            % visit()
        }
%   else
        % visit()
%   end
    }
% end
% -- Gives each column the average over its set of a term, which `of_value` and `of_moments` format.
% local function average(target, of_value, of_moments)
%   each_slot(function(count)
    ${sum_type(count)} total = 0, total_settled = 0;
    const ${sum_type(count)} mean = ${target == "means" and 0 or held("means", count)};
    if (job.phase == KILN_FROM_MOMENTS) {
#pragma ${count > 1 and not on_cpu and "unroll 4" or "nounroll"}
        for (int part = down; part < job.result.row_tiles * set_tiles; part += downs) {
            const int other_y = part / set_tiles, other_x = tile_x - tile_x % set_tiles + part % set_tiles;
            global const float *const other = moments + (other_y * job.result.column_tiles + other_x) * pitch;
            const ${sum_type(count)} value = ${held("other", count)};
            const ${sum_type(count)} variance = ${held("(other + job.result.tile_columns)", count)};
            total += (${of_moments}) * (float)min(job.result.rows - other_y * job.result.tile_rows,
                job.result.tile_rows);
        }
    } else {
#pragma nounroll
        for (int run = first_row + down; run < end_row; run += 64 * downs) {
            const int end_of_run = min(run + 64 * downs, end_row);
            % each_value(count, "run", "end_of_run", function()
            total += ${of_value};
            % end)
            % settle("total", count)
        }
        total += total_settled;
    }
    ${count > 1 and ("vstore%d(total, 0, sums + down * columns + column)"):format(count) or "sums[slot] = total"};
%   end)
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int column = self; column < columns; column += GROUP) {
        float total = 0;
        for (int down = 0; down < downs; down++) {
            total += sums[down * columns + column];
        }
        sums[column] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int first = self * set_columns; first < columns; first += GROUP * set_columns) {
        float total = 0;
        for (int column = first; column < first + set_columns; column++) {
            total += sums[column];
        }
        for (int column = first; column < first + set_columns; column++) {
            ${target}[column] = total / count;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end
% tile_kernel({ scratch = "given_moments" }, function()
    local float sums[${on_cpu and most or "GROUP * " .. lanes}], means[${most}], variances[${most}];
    const int end_row = min(first_row + job.result.tile_rows, job.result.rows);
    const int columns = min(job.result.tile_columns, job.result.columns - first_column);
    const int set_columns = min(job.set_columns, columns), set_tiles = job.set_columns / set_columns;
    const float count = job.phase == KILN_FROM_MOMENTS ? (float)job.result.rows * job.set_columns :
        (float)(end_row - first_row) * set_columns;
    const int pitch = 2 * job.result.tile_columns;
    global float *const moments =
        given_moments + given_moments_info.base + item * job.result.row_tiles * job.result.column_tiles * pitch;
    const bool takes_vectors = ${takes_vectors(lanes)} && ${stride(inputs[1], "column")} == 1 &&
        ${is_aligned(inputs[1], lanes, { "image", "y", "x" })} &&
        ${on_cpu and "columns >= " .. lanes or ("job.result.tile_columns %% %d == 0"):format(lanes)};
    const int across = takes_vectors ? (columns + ${lanes - 1}) / ${lanes} : columns, downs = max(GROUP / across, 1);
% if is_centred then
    % average("means", "value", "value")
% else
    for (int column = self; column < columns; column += GROUP) {
        means[column] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end
    % average("variances", "(value - mean) * (value - mean)", "variance + (value - mean) * (value - mean)")
    if (job.phase == KILN_ONLY_MOMENTS) {
        for (int column = self; column < columns; column += GROUP) {
            moments[tile_number * pitch + column] = means[column];
            moments[tile_number * pitch + job.result.tile_columns + column] = variances[column];
        }
    } else {
        % each_slot(function(count)
        const ${sum_type(count)} mean = ${held("means", count)}, gain = ${gain_of(held("variances", count), 1)};
        %   each_value(count, "first_row + down", "end_row", function()
        %     find_rows()
        %     put_normalised("value - mean", "first_column + column", count)
        %   end)
        % end)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end)

% -- Reads: `unit`. Declares: the batch's item and the split of k; first_row and first_column of the tile; last_row and
% -- last_column of the result; partials and given_partials. Moves each of the operands to the item.
% takes(operands, unit, bands)
const uint sum_number = divide(${unit}, job.result.by_tiles);
const int tile_number = ${unit} - sum_number * (job.result.row_tiles * job.result.column_tiles);
const uint item = divide(sum_number, job.result.by_split_k);
const int split = sum_number - item * job.result.split_k;
% if bands then
// Tiles go down bands of eight, so that those which run together share their operands in the cache.
const int band_top = divide(tile_number, job.result.by_column_tiles) & ~7;
const int band_height = min(job.result.row_tiles - band_top, 8);
const int in_band = tile_number - band_top * job.result.column_tiles;
const int tile_x = band_height == 8 ? in_band >> 3 : (uint)in_band / (uint)band_height;
const int tile_y = band_top + in_band - tile_x * band_height;
% else
const int tile_y = divide(tile_number, job.result.by_column_tiles);
const int tile_x = tile_number - tile_y * job.result.column_tiles;
% end
const int first_row = tile_y * job.result.tile_rows;
const int first_column = tile_x * job.result.tile_columns;
const int last_row = job.result.rows - 1;
const int last_column = job.result.columns - 1;
global ${SUM} *const partials = (global ${SUM} *)out + out_info.base;
global const ${SUM} *const given_partials = (global const ${SUM} *)in1 + in1_info.base;
% locate({ rank = limits.KILN_BATCH_LEVELS, wide = true, period = "job.result.batch.period",
%   levels = "job.result.batch.levels" }, operands, "item", "_item")
% for _, operand in ipairs(operands) do
${operand} += ${operand}_info.base + ${operand}_item;
% end

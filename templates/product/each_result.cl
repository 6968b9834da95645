% -- Gives each work-item some `row` and `column` of a tile of any shape.
% -- Reads: the tile of layer/open_tile.cl. Declares, only for `body`: row, column, image, y, x.
% takes(body)
#pragma nounroll
for (int at = self; at < job.result.tile_rows * job.result.tile_columns; at += GROUP) {
    const int row = first_row + at / job.result.tile_columns;
    const int column = first_column + at % job.result.tile_columns;
    if (row <= last_row && column <= last_column) {
        % locate_row("row")
        % body()
    }
}

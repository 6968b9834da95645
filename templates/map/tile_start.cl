% -- Finds each operand's offset of a tile.
% -- Declares: NAME<suffix>.
% takes(operands, tile, suffix)
% locate({ rank = limits.KILN_TILES_RANK, period = "job.period", levels = "job.outer_levels", from_back = true },
%   operands, tile, suffix)
{
    const uint strip = divide(${tile}, job.by_cut_tiles[0]);
    const bool ends0 = ${tile} + 1 == (strip + 1) * job.cut_tiles[0];
    const bool ends1 = strip + 1 == (divide(strip, job.by_cut_tiles[1]) + 1) * job.cut_tiles[1];
% for index, operand in ipairs(operands) do
    ${operand}${suffix} -= (uint)(ends0 ? job.moved_back[0][${index - 1}] : 0)
        + (ends1 ? job.moved_back[1][${index - 1}] : 0);
% end
}

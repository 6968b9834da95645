% -- Asks early for what a tile's fused steps will read, a cache line for each work-item in turn.
% -- Reads: self, and the tile of layer/open_tile.cl. Declares nothing.
% takes(tile, group)
#if ${has_ptx()}
% for index, operand in ipairs(beside_results()) do
%   local per_line = 128 // operand.size
%   local across = (tile.columns + per_line - 1) // per_line
%   if index > 1 and operand.varies ~= "never" then
#pragma nounroll
for (int at = self; at < ${across * (operand.varies and 1 or tile.rows)} && job.result.split_k == 1; at += ${group}) {
    const int row = min(first_row + at / ${across}, last_row);
    const int column = min(first_column + at % ${across} * ${per_line}, last_column);
    % locate_row("row")
    __asm__ volatile("prefetch.global.L2 [%0];"
        :: "l"((ulong)(${operand} + (${row_offset(operand)} + column * ${stride(operand, "column")}))));
}
%   end
% end
#endif

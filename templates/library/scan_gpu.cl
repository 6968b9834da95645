% -- Running sums along one row, a tile at a time. If it `compacts`, the row is a mask, and the sums are the places of its
% -- true entries.
% takes(type_of, compacts)
% local type = type_of.x
% local sum = compacts and types.i32 or summing_type(type)
% local T, each_item = sum.storage, 32 // sum.size
% local function for_tile(body)
#pragma unroll
for (int at = self; at < self + GROUP * ${each_item}; at += GROUP) {
    const int step = start + at;
    const int i = ${compacts and "step" or "reverse ? n - 1 - step : step"};
    const int slot = at + at / ${each_item};
    % body()
}
% end
// Each work-item's stretch has a spare slot, so that the stretches start in different banks.
local ${T} tile[GROUP * ${each_item + 1}], totals[GROUP], sixteens[(GROUP + 15) / 16];
${T} carried = 0;
for (int start = 0; start < n; start += GROUP * ${each_item}) {
    % for_tile(function()
    tile[slot] = step < n ? ${compacts and "X(i) != 0" or decode("X(i)", type, 1)} : 0;
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);
    local ${T} *own = tile + self * ${each_item + 1};
    totals[self] = ${each(each_item, "own[#]", " + ")};
    barrier(CLK_LOCAL_MEM_FENCE);
    ${T} running = 0;
    for (int other = self & ~15; other < self; other++) {
        running += totals[other];
    }
    if ((self & 15) == 15 || self == GROUP - 1) {
        sixteens[self / 16] = running + totals[self];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 0; other < (GROUP + 15) / 16; other++) {
        running += other == self / 16 ? carried : 0;
        carried += sixteens[other];
    }
    for (int at = 0; at < ${each_item}; at++) {
        const ${T} before = running;
        running += own[at];
        own[at] = ${compacts and "own[at] ? before : -1" or "exclusive ? before : running"};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    % for_tile(function()
    %   if compacts then
    if (tile[slot] >= 0) {
        INDICES(tile[slot]) = i;
    }
    %   else
    if (step < n) {
        SUMS(i) = ${encode("tile[slot]", sum, type, 1)};
    }
    %   end
    % end)
}
% if compacts then
for (int i = carried + self; i < n; i += GROUP) {
    INDICES(i) = -1;
}
if (self == 0) {
    COUNT() = carried;
}
% end

% -- Finds the tile of a work-group, or with `by_item` of a work-item. A spare work-group repeats the last tile, since
% -- it may not return before a barrier.
% -- Declares: self, the work-item's number; unit; and what find_tile.cl does.
% takes(operands, by_item, bands, group, reopens)
% if reopens then
// Mesa would also keep the halves of each divisor.
const uint opaque_zero = 0;
#undef divide
#define divide(n, by) multiply_and_shift(n, (by).multiplier + opaque_zero, (by).shift)
% end
% if group then
#if GROUP != ${group}
#error "it needs work-groups of ${group}"
#endif
% end
const int self = item_number();
% if by_item then
const uint unit = job.result.first + group_number() * GROUP + self;
if (unit >= job.result.end) {
    return;
}
% else
const uint unit = min(job.result.first + group_number(), job.result.end - 1);
% end
% include("layer/find_tile.cl", { operands = operands, unit = "unit", bands = bands })

% -- Sorts the boxes that score enough, and takes them a work-group at a time. KEPT holds the corners and class of
% -- each box that stayed.
% takes(type_of)
% local overlaps = use("overlaps", "library/overlaps.cl", {})
% local score = decode("SCORES(i)", type_of.scores, 1)
% local function keep()
INDICES(kept) = index;
${each(4, function(part) return ("KEPT(%d, kept) = box.s%d;"):format(part, part) end, " ")}
KEPT(4, kept) = as_float(kind);
% end
const int first = 0, end = n;
global ulong *pool = &POOL(0);
% include(on_cpu and "library/sort_cpu.cl" or "library/sort_gpu.cl", { wanted = "n", index = "~(uint)i",
%   rank = ("%s(%s)"):format(use("rank_of", "library/rank_of.cl", { type = type_of.scores }), score),
%   counts = ("(%s > score_threshold)"):format(score) })
% if not on_cpu then
local float4 rivals[GROUP];
local int kinds[GROUP], stays[GROUP];
% end
int kept = 0;
for (int start = 0; start < sorted && kept < capacity; start += GROUP) {
    const int index = ~(uint)pool[min(start + self, sorted - 1)];
    const float4 given = (float4)(${each(4, decode("BOXES(index, #)", type_of.boxes, 1))});
    const float4 box = (float4)(fmin(given.lo, given.hi), fmax(given.lo, given.hi));
    const int kind = ${type_of.classes and "CLASSES(index)" or 0};
    int drops = start + self >= sorted;
    for (int other = 0; other < kept; other++) {
        drops |= (as_int(KEPT(4, other)) == kind) & ${overlaps}(box, ${each(4, "KEPT(#, other)")}, iou_threshold);
    }
% if on_cpu then
    if (!drops) {
        % keep()
        kept++;
    }
% else
    rivals[self] = box;
    kinds[self] = kind;
    stays[self] = !drops;
    barrier(CLK_LOCAL_MEM_FENCE);
    int best_left = 0;
    while (best_left < GROUP && !stays[best_left]) {
        best_left++;
    }
    while (best_left < GROUP && kept < capacity) {
        const float4 rival = rivals[best_left];
        if (self == best_left) {
            % keep()
        }
        if (self > best_left && kind == kinds[best_left] && ${overlaps}(box, ${each(4, "rival.s#")}, iou_threshold)) {
            stays[self] = false;
        }
        kept++;
        barrier(CLK_LOCAL_MEM_FENCE);
        do {
            best_left++;
        } while (best_left < GROUP && !stays[best_left]);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
% end
}
for (int i = kept + self; i < capacity; i += GROUP) {
    INDICES(i) = -1;
}
if (self == 0) {
    COUNT() = kept;
}

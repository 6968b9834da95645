% -- Declares this work-item's `member` of its thread group, and the thread group's `place` among the work-group's rows.
% -- A work-item that no thread group needs is `idle`.
% takes(real)
local ${real.storage} offered[GROUP], joined[GROUP];
const uint outer = divide(item_number(), job.thread_group.by_inner);
const uint inner_count = job.thread_group.is_across ? job.thread_group.width : job.thread_group.size;
const uint inner = item_number() - outer * inner_count;
const uint member = job.thread_group.is_across ? outer : inner, place = job.thread_group.is_across ? inner : outer;
const bool idle = member >= job.thread_group.size || place >= job.thread_group.width;
const uint leader = idle ? 0 : job.thread_group.is_across ? place : place * job.thread_group.size;
const uint pitch = job.thread_group.is_across ? job.thread_group.width : 1;

% -- Finds this work-item's place in its thread group.
% -- Declares: member; place, its thread group's among the work-group's rows; idle, if no thread group needs it; and for
% -- share.cl offered[], joined[], leader and pitch.
% takes(real)
local ${real.storage} offered[GROUP], joined[GROUP];
const uint outer = divide(item_number(), job.thread_group.by_inner);
const uint inner_count = job.thread_group.is_across ? job.thread_group.width : job.thread_group.size;
const uint inner = item_number() - outer * inner_count;
const uint member = job.thread_group.is_across ? outer : inner, place = job.thread_group.is_across ? inner : outer;
const bool idle = member >= job.thread_group.size || place >= job.thread_group.width;
const uint leader = idle ? 0 : job.thread_group.is_across ? place : place * job.thread_group.size;
const uint pitch = job.thread_group.is_across ? job.thread_group.width : 1;

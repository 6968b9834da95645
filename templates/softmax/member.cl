% -- Declares this work-item's `member` of its team, and the team's `place` among the work-group's rows. A work-item
% -- that no team needs is `idle`.
% takes(real)
local ${real.storage} offered[GROUP], joined[GROUP];
const uint outer = divide(item_number(), job.team.by_inner);
const uint inner = item_number() - outer * (job.team.is_across ? job.team.width : job.team.size);
const uint member = job.team.is_across ? outer : inner, place = job.team.is_across ? inner : outer;
const bool idle = member >= job.team.size || place >= job.team.width;
const uint leader = idle ? 0 : job.team.is_across ? place : place * job.team.size;
const uint pitch = job.team.is_across ? job.team.width : 1;

% -- Opens the block in which a team member works on its task: elements [begin, end) of one output.
% if serial then
const uint member = 0, team = 1;
const uint last_task = min(job.tasks, (group_number() + 1) * job.batch);
#pragma nounroll
for (uint task = group_number() * job.batch; task < last_task; task++) {
% else
local ${totals}_result shared[GROUP];
const uint team = 1 << job.team_shift, member = item_number() & (team - 1);
const uint task = group_number() * (GROUP >> job.team_shift) + (item_number() >> job.team_shift);
{
% end
    const uint split = divide(task, job.by_outputs), output = task - split * job.outputs;
    const uint begin = split * job.chunk, end = task < job.tasks ? min(job.length, begin + job.chunk) : 0;
    % include("common/locate.cl", { index = "output", to = "_kept", walk = "kept", levels = levels, declare = true })

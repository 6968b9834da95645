% -- A CPU's work-item does a batch of tasks alone.
% -- Declares: member, threads, last_task; and for `body`, split, begin, end, NAME_kept. The body declares result.
% takes(total, operands, kept, body)
const uint member = 0;
const uint threads = 1;
const uint last_task = min(job.tasks, (group_number() + 1) * job.batch);
#pragma nounroll
for (uint task = group_number() * job.batch; task < last_task; task++) {
    const uint split = divide(task, job.by_outputs), output = task - split * job.outputs;
    const uint begin = split * job.chunk, end = min(job.length, begin + job.chunk);
    % locate(kept, operands, "output", "_kept")
    % body()
    ${write_result(total, 1, "out_kept + split * job.results.split_stride", "result")};
}

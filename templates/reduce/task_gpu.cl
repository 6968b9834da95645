% -- A GPU's thread group does one task, and merges its members' results in local memory.
% -- Declares: shared[], threads, member, task, split, output, begin, end, NAME_kept. The body declares result.
% takes(total, operands, kept, body)
% local totals = accumulator(total, 1)
local ${totals}_result shared[GROUP];
const uint threads = 1 << job.log2_threads, member = item_number() & (threads - 1);
const uint task = group_number() * (GROUP >> job.log2_threads) + (item_number() >> job.log2_threads);
const uint split = divide(task, job.by_outputs), output = task - split * job.outputs;
const uint begin = split * job.chunk, end = task < job.tasks ? min(job.length, begin + job.chunk) : 0;
% locate(kept, operands, "output", "_kept")
% body()
for (uint width = threads / 2; width > 0; width /= 2) {
    if (member >= width && member < 2 * width) {
        shared[item_number()] = result;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < width) {
        result = ${totals}_merge(result, shared[item_number() + width]);
    }
}
if (member == 0 && task < job.tasks) {
    ${write_result(total, 1, "out_kept + split * job.results.split_stride", "result")};
}

% -- Merges the members' `result`s, writes the task's, and closes the block of reduce/task.cl.
% if not serial then
    for (uint width = team / 2; width > 0; width /= 2) {
        if (member >= width && member < 2 * width) {
            shared[item_number()] = result;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < width) {
            result = ${totals}_merge(result, shared[item_number() + width]);
        }
    }
% end
    if (member == 0 && task < job.tasks) {
        ${emit(family, family.reduction.total, 1, "out_kept + split * job.split_stride", "result")};
    }
}

% -- Joins a value across a thread group, in two rounds.
% -- Reads what member.cl declares. Declares nothing. Sets NAME in every member.
% takes(name, join, unroll)
if (job.thread_group.size > 1) {
    offered[item_number()] = ${name};
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < job.thread_group.fan) {
#pragma unroll ${unroll}
        for (uint other = member + job.thread_group.fan; other < job.thread_group.size; other += job.thread_group.fan) {
            ${name} = ${join(name, "offered[leader + other * pitch]")};
        }
        joined[item_number()] = ${name};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ${name} = joined[leader];
#pragma unroll ${unroll}
    for (uint other = 1; other < job.thread_group.fan; other++) {
        ${name} = ${join(name, "joined[leader + other * pitch]")};
    }
}

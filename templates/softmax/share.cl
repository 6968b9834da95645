% -- Joins each member's NAME in two steps, and gives all of them the result. Reads what member.cl declares.
% takes(name, join, unroll)
if (job.team.size > 1) {
    offered[item_number()] = ${name};
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < job.team.fan) {
#pragma unroll ${unroll}
        for (uint other = member + job.team.fan; other < job.team.size; other += job.team.fan) {
            ${name} = ${join(name, "offered[leader + other * pitch]")};
        }
        joined[item_number()] = ${name};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ${name} = joined[leader];
#pragma unroll ${unroll}
    for (uint other = 1; other < job.team.fan; other++) {
        ${name} = ${join(name, "joined[leader + other * pitch]")};
    }
}

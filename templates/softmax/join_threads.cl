% -- Joins a value across a thread group of neighbours, whose size is a power of two.
% -- Reads: threads, member. Uses shared_NAME[] as scratch. Declares nothing. Sets NAME in every member.
% takes(name, join, real)
{
    uint warp = 1; // The members that can join with no local memory.
% if real == types.f32 then
#if ${has_ptx()} && GROUP % 32 == 0
    warp = min(threads, 32u);
#pragma unroll
    for (uint bit = 1; bit < 32; bit *= 2) {
        if (bit < warp) {
            const float other = ${shuffle_xor(name, "bit")};
            ${name} = ${join(name, "other")};
        }
    }
#endif
% end
    if (warp == 1 || threads > warp) {
        shared_${name}[item_number()] = ${name};
        // In place, a member overwrites what others have loaded, so global memory is ordered too.
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        for (uint width = threads / 2; width >= warp; width /= 2) {
            if (member < width) {
                ${name} = ${join(name, ("shared_%s[item_number() + width]"):format(name))};
                shared_${name}[item_number()] = ${name};
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        ${name} = shared_${name}[item_number() - member];
    }
}

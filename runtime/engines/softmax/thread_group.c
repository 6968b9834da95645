#include "engines/softmax/softmax.h"
#include "shape/encode.h"

kiln_thread_group kiln_thread_group_of(int64_t size, int64_t width, bool is_across)
{
    int64_t fan = 1;
    while (fan * fan < size) {
        fan++;
    }
    return (kiln_thread_group){.by_inner = kiln_divisor_of(is_across ? width : size),
                               .size = (uint32_t)size,
                               .width = (uint32_t)width,
                               .is_across = is_across,
                               .fan = (uint32_t)fan};
}

kiln_thread_group kiln_thread_group_along(int64_t group, int64_t unroll, int64_t length)
{
    const int64_t width = kiln_max(group / kiln_ceil_div(length, unroll), 1);
    return kiln_thread_group_of(group / width, width, false);
}

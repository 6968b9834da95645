// Reads that a strict driver would see.
#include "support/check.h"

DEVICE_SUITE(move_overruns);

// As U and V lie in YUYV. The memory ends with the last element, so a strict driver sees an
// overrun.
Test(move_overruns, planes_from_some_channels_stay_inside_the_input)
{
    for (int64_t width = 3; width <= 4; width++) {
        for (int64_t gap = 1; gap < width; gap++) {
            call move = call_make("copy");
            operand *input = call_input(&move, DESC(KILN_U8, 2, 3, 64));
            input->desc.strided = 1;
            memcpy(input->desc.strides, (int64_t[]){gap, 64 * width, width}, sizeof(int64_t[3]));
            input->memory = MEMORY_OWNED;
            call_output(&move, KILN_U8);
            check_call(&move);
        }
    }
}

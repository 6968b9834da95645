// Reads that a strict driver would see.
#include "support/check.h"

DEVICE_SUITE(pad_overruns);

Test(pad_overruns, rows_of_no_elements_are_not_read)
{
    call pad = call_make("pad");
    call_input(&pad, DESC(KILN_U8, 300, 0))->memory = MEMORY_OWNED;
    pad.op.before[1] = 5;
    pad.op.after[1] = 18;
    pad.op.value = kiln_uint(7);
    check_gives(&pad, KILN_U8, VALUES(7));
}

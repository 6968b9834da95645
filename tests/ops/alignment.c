// Kernels test alignment on the real address, so any may be given.
#include "support/check.h"

DEVICE_SUITE(alignment);

Test(alignment, imported_floats_at_each_offset_in_a_cache_line)
{
    static const char *const ops[] = {"mul", "reverse", "sum", "softmax", "pad"};
    for (size_t i = 0; i < COUNT(ops); i++) {
        for (int64_t offsets = 0; offsets < 256; offsets++) {
            call op = call_make(ops[i]);
            for (size_t k = 0; k < (op_is(&op.op, "mul") ? 2 : 1); k++) {
                operand *input = call_input(&op, DESC(KILN_F32, 100));
                input->memory = MEMORY_IMPORTED;
                input->misalignment = offsets / 16;
            }
            if (op_is(&op.op, "reverse") || op_is(&op.op, "sum")) {
                call_axis(&op, 0);
            }
            call_output(&op, KILN_F32)->memory = MEMORY_IMPORTED;
            op.output.misalignment = offsets % 16;
            check_call(&op);
        }
    }
}

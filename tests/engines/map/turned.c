// Tiles may overlap, which must not show when the output is one of the inputs.
#include "support/check.h"
#include "support/random.h"

DEVICE_SUITE(turned);

Test(turned, inputs_leave_an_op_right_in_place)
{
    for (int draw = 0; draw < 6; draw++) {
        // A GPU takes tiles only for a large call.
        const int64_t least = draw == 0 ? 1025 : 40;
        const int64_t rows = random_between(least, least + 360);
        const int64_t columns = random_between(least, least + 360);
        kiln_desc transposed = DESC(KILN_U8, rows, columns);
        transposed.strided = 1;
        transposed.strides[0] = 1;
        transposed.strides[1] = rows;

        call product = call_make("mul");
        product.overwritten = call_input(&product, DESC(KILN_U8, rows, columns));
        call_input(&product, transposed);
        product.output = *product.overwritten;
        check_call(&product);
    }
}

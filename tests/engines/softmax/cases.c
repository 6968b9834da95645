#include "support/check.h"

#include <math.h>

DEVICE_SUITE(softmax);

// Checks both ops on the input, whose values repeat to fill it.
static void check_both(kiln_desc desc, int32_t axis, value_list values)
{
    for (int logarithmic = 0; logarithmic < 2; logarithmic++) {
        call softmax = call_make(logarithmic ? "log_softmax" : "softmax");
        call_axis(&softmax, axis);
        call_values(&softmax, desc, values);
        call_output(&softmax, desc.type);
        check_call(&softmax);
    }
}

Test(softmax, examples)
{
    const struct {
        value_list row;
        value_list expected;
    } examples[] = {
        {VALUES(60000, 60000, -60000, -INFINITY), VALUES(0.5, 0.5, 0, 0)},
        {VALUES(-60000, -60000, -60000, -60000), VALUES(0.25)},
        {VALUES(-900, -300, -600, -300), VALUES(0, 0.5, 0, 0.5)},
        {VALUES(-0.0, 0.0, -300, -300), VALUES(0.5, 0.5, 0, 0)},
        {VALUES(-INFINITY, -INFINITY, -INFINITY, 7), VALUES(0, 0, 0, 1)},
        {VALUES(1, 2, NAN, 3), VALUES(NAN)},
        {VALUES(-1, -2, -NAN, -3), VALUES(NAN)},
        {VALUES(1, INFINITY, 2, 3), VALUES(NAN)},
        {VALUES(-INFINITY, -INFINITY, -INFINITY, -INFINITY), VALUES(NAN)},
    };
    static const int64_t lengths[] = {4, 101, 5000, 20000};
    for (size_t i = 0; i < COUNT(examples); i++) {
        call softmax = call_make("softmax");
        call_vector(&softmax, KILN_F16, examples[i].row);
        check_gives(&softmax, KILN_F16, examples[i].expected);

        // The same values along rows; and in columns, each of which then holds just one of them.
        for (size_t k = 0; k < 2 * COUNT(lengths); k++) {
            const kiln_type type = k % 2 ? KILN_F16 : KILN_F32;
            check_both(DESC(type, 2, lengths[k / 2]), 1, examples[i].row);
            check_both(DESC(type, lengths[k / 2], 4), 0, examples[i].row);
        }
    }
}

// A running maximum rises at every step, and each rise could cost a rounding.
Test(softmax, rising_rows_keep_their_bound)
{
    enum { LENGTH = 300000 };
    static number row[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        row[i] = (number)i * 0x1p-16L;
    }
    check_both(DESC(KILN_F32, LENGTH), 0, (value_list){row, LENGTH});
    check_both(DESC(KILN_F32, LENGTH / 20, 20), 0, (value_list){row, LENGTH});
}

// Each term after the first few is just under half an ulp of 1, so a plain sum loses them all.
Test(softmax, long_rows_keep_their_bound)
{
    enum { LONGEST = 70000 };
    static number row[LONGEST];
    for (size_t i = 0; i < LONGEST; i++) {
        row[i] = i < 16 ? 0 : -16.65L;
    }
    for (int64_t length = LONGEST; length > 1000; length /= 2) {
        check_both(DESC(KILN_F32, 3, length), 1, (value_list){row, (size_t)length});
    }
}

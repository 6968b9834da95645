// The same inputs give the same bits.
#include "support/check.h"
#include "support/data.h"
#include "support/draw.h"
#include "support/tensors.h"

DEVICE_SUITE(repeats);

static array run_on(const call *drawn, kiln_tensor *input)
{
    const kiln_op op = call_op(drawn);
    array result = array_create(&drawn->output.desc);
    kiln_tensor *output = tensor_new(drawn->output.desc);
    OK(kiln_run(fixture.queue, &op, &input, 1, output));
    OK(kiln_tensor_read(output, fixture.queue, result.bytes,
                        (size_t)element_count(&result.desc) * sizeof(float)));
    DESTROY(output);
    return result;
}

static void check_repeats(const call *drawn)
{
    array data = data_create(&(operand){.desc = drawn->inputs[0].desc, .data = DATA_MODEST});
    kiln_tensor *input = tensor_new(data.desc);
    OK(kiln_tensor_write(input, fixture.queue, data.bytes,
                         (size_t)element_count(&data.desc) * sizeof(float)));
    array first = run_on(drawn, input);
    for (int repeat = 0; repeat < 4; repeat++) {
        array again = run_on(drawn, input);
        cr_expect(memcmp(first.bytes, again.bytes,
                         (size_t)element_count(&first.desc) * sizeof(float)) == 0,
                  "%s\n  gave other bits the second time", call_text(drawn));
        array_destroy(&again);
    }
    array_destroy(&first);
    array_destroy(&data);
    DESTROY(input);
}

Test(repeats, sums_give_the_same_bits_every_time)
{
    const signature sum = {"sum", {KILN_F32}, 1, KILN_F32};
    const engine_tests *engine = engine_of(sum.op);
    for (size_t i = 0; i < engine->aim_count; i++) {
        for (int draw = 0; draw < 8; draw++) {
            call drawn;
            draw_call(&drawn, &sum, &engine->aims[i], 10 * setting_elements());
            check_repeats(&drawn);
        }
    }
}

// Random calls of every signature in the listing, so these tests serve any bundle.
#include "support/check.h"
#include "support/data.h"
#include "support/draw.h"
#include "support/tensors.h"

#include <string.h>

DEVICE_SUITE(properties);

static size_t signatures_in(op_family family)
{
    const listing *list = bundle_listing();
    size_t count = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        count += family_of(list->signatures[i].op) == family;
    }
    return count;
}

static void check_signature(const signature *types, op_family family)
{
    for (size_t i = 0; i < aim_count; i++) {
        if (aims[i].family == family) {
            call drawn;
            draw_call(&drawn, types, &aims[i], setting_elements());
            check_call(&drawn);
        }
    }
}

static void check_family(op_family family)
{
    const listing *list = bundle_listing();
    const size_t count = signatures_in(family);
    cr_assert(count > 0, "the bundles hold no op of this family");
    const int64_t rounds = 1 + setting_draws() / (int64_t)count;
    for (int64_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < list->signature_count; i++) {
            if (family_of(list->signatures[i].op) == family) {
                check_signature(&list->signatures[i], family);
            }
        }
    }
}

Test(properties, elementwise_ops)
{
    check_family(FAMILY_MAP);
}

Test(properties, reductions)
{
    check_family(FAMILY_REDUCE);
}

Test(properties, softmax)
{
    check_family(FAMILY_SOFTMAX);
}

Test(properties, moves)
{
    check_family(FAMILY_MOVE);
}

// As U and V lie in YUYV. The memory ends with the last element, so a strict driver sees an
// overrun.
static void check_spaced_channels(const signature *types)
{
    for (int64_t width = 3; width <= 4; width++) {
        for (int64_t gap = 1; gap < width; gap++) {
            call move = call_make(types->op);
            operand *input = call_input(&move, DESC(KILN_U8, 2, 3, 64));
            input->desc.strided = 1;
            memcpy(input->desc.strides, (int64_t[]){gap, 64 * width, width}, sizeof(int64_t[3]));
            input->memory = MEMORY_OWNED;
            call_output(&move, KILN_U8);
            check_call(&move);
        }
    }
}

Test(properties, planes_from_some_channels_stay_inside_the_input)
{
    const listing *list = bundle_listing();
    for (size_t i = 0; i < list->signature_count; i++) {
        const signature *types = &list->signatures[i];
        if (strcmp(types->op, "copy") == 0 && types->inputs[0] == KILN_U8) {
            check_spaced_channels(types);
        }
    }
}

Test(properties, pads_and_borders)
{
    check_family(FAMILY_PAD);
}

// The last input runs through its special values, and the others hold each of theirs for a row.
static void check_special_pairs(const signature *types)
{
    static const aim square = {FAMILY_MAP, 2, {{64, 64}, {64, 64}}, ANY_AXES, PLAIN};
    static number columns[KILN_MAX_INPUTS][64 * 64];
    call drawn;
    draw_call(&drawn, types, &square, INT64_MAX);
    for (size_t i = 0; i < drawn.input_count; i++) {
        const kiln_type type = types->inputs[i];
        const value_list specials = special_values(type == KILN_C64 ? KILN_F32 : type);
        for (size_t k = 0; k < COUNT(columns[i]); k++) {
            const size_t choice = i == drawn.input_count - 1 ? k % 64 : k / 64 + i;
            columns[i][k] = specials.items[choice % specials.count];
        }
        drawn.inputs[i].values = (value_list){columns[i], COUNT(columns[i])};
    }
    check_call(&drawn);
}

Test(properties, every_pair_of_special_values)
{
    const listing *list = bundle_listing();
    cr_assert(signatures_in(FAMILY_MAP) > 0);
    for (size_t i = 0; i < list->signature_count; i++) {
        const signature *types = &list->signatures[i];
        const int draws = strcmp(types->op, "mul") == 0 ? 20 : 2;
        for (int draw = 0; draw < draws && family_of(types->op) == FAMILY_MAP; draw++) {
            check_special_pairs(types);
        }
    }
}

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

Test(properties, sums_give_the_same_bits_every_time)
{
    const signature sum = {"sum", {KILN_F32}, 1, KILN_F32};
    for (size_t i = 0; i < aim_count; i++) {
        for (int draw = 0; draw < 8 && aims[i].family == FAMILY_REDUCE; draw++) {
            call drawn;
            draw_call(&drawn, &sum, &aims[i], 10 * setting_elements());
            check_repeats(&drawn);
        }
    }
}

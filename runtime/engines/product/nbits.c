// matmul_nbits's shape rule, and the GEMM that it makes.
#include "engines/product/product.h"

#include <inttypes.h>

enum { SCALES = 3, ZERO_POINTS };

static int64_t number_of(const struct kiln_call *call, int row)
{
    const struct kiln_list *list = &call->options[row].list;
    return list->count == 1 ? list->items[0] : 0;
}

static size_t own_inputs(const struct kiln_call *call)
{
    return call->options[KILN_HAS_ZERO_POINTS].flag ? ZERO_POINTS : SCALES;
}

static kiln_status check_matrix(const struct kiln_call *call, size_t operand, int64_t columns,
                                int64_t length)
{
    static const char *const names[] = {"", "", "codes", "scales", "zero points"};
    const kiln_desc *desc = &call->operands[operand].desc;
    return desc->rank == 2 && desc->shape[0] == columns && desc->shape[1] == length
               ? KILN_OK
               : KILN_INVALID("the %s have shape %s, but should have [%" PRId64 ", %" PRId64 "]",
                              names[operand], KILN_SHAPE(*desc), columns, length);
}

kiln_status kiln_nbits_infer(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *input = &call->operands[KILN_INPUT].desc;
    const int64_t bits = number_of(call, KILN_BITS);
    const int64_t block = number_of(call, KILN_BLOCK);
    if (input->rank == 0 || call->input_count < own_inputs(call)) {
        return KILN_INVALID("it needs an input with an axis, codes and scales");
    }
    if ((bits != 4 && bits != 8) || block < 16 || !kiln_is_power_of_two(block, KILN_MAX_EXTENT)) {
        return KILN_INVALID("bits must be 4 or 8, and block a power of two from 16 up");
    }
    const int64_t columns = call->operands[KILN_WEIGHTS].desc.shape[0];
    const int64_t blocks = kiln_ceil_div(input->shape[input->rank - 1], block);
    KILN_TRY(check_matrix(call, KILN_WEIGHTS, columns, blocks * block * bits / 8));
    for (size_t at = SCALES; at <= own_inputs(call); at++) {
        KILN_TRY(check_matrix(call, at, columns, blocks));
    }
    output->rank = input->rank;
    memcpy(output->shape, input->shape, sizeof output->shape);
    output->shape[output->rank - 1] = columns;
    return kiln_result_settle(call, own_inputs(call) + 1, output);
}

// The codes, the scales and the zero points all have the weights' slots.
kiln_status kiln_nbits_plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    const size_t own = own_inputs(call);
    struct kiln_gemm gemm = {.result = kiln_result_empty(call),
                             .channels = call->operands[KILN_INPUT].desc.shape[call->rank - 1],
                             .has_weights = true,
                             .block_inputs = own - KILN_WEIGHTS};
    if (call->operands[0].count == 0) {
        return KILN_OK;
    }
    kiln_gemm_take_rows(&gemm, kiln_rows_sharing_weights(call, own));
    struct kiln_axis *axis = gemm.result.axis;
    axis[KILN_COLUMNS] = kiln_result_axis(call, 1);
    for (size_t at = KILN_WEIGHTS; at <= own; at++) {
        axis[KILN_XS].stride[at] = kiln_stride_from_end(&call->operands[at], 1);
        axis[KILN_COLUMNS].stride[at] = kiln_stride_from_end(&call->operands[at], 2);
    }
    return kiln_gemm_plan(planner, gemm);
}

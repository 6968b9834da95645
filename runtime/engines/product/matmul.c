// matmul's shape rule, and the GEMM that it makes.
#include "engines/product/product.h"

#include <inttypes.h>

kiln_status kiln_matmul_infer(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *a = &call->operands[1].desc;
    const kiln_desc *b = &call->operands[2].desc;
    if (a->rank == 0 || b->rank == 0) {
        return KILN_INVALID("each input needs an axis, but the shapes are %s and %s",
                            KILN_SHAPE(*a), KILN_SHAPE(*b));
    }
    const int32_t inner = b->rank > 1 ? b->rank - 2 : 0;
    if (a->shape[a->rank - 1] != b->shape[inner]) {
        return KILN_INVALID(
            "axis %d of shape %s is %" PRId64 ", but axis %d of shape %s is %" PRId64, a->rank - 1,
            KILN_SHAPE(*a), a->shape[a->rank - 1], inner, KILN_SHAPE(*b), b->shape[inner]);
    }
    KILN_TRY(kiln_result_batch(call, 2, 0, output));
    if (a->rank > 1) {
        output->shape[output->rank++] = a->shape[a->rank - 2];
    }
    if (b->rank > 1) {
        output->shape[output->rank++] = b->shape[b->rank - 1];
    }
    return kiln_product_settle(call, output);
}

// One of the two matrices: the result's axis that it alone has, and its strides.
struct factor {
    const struct kiln_geometry *geometry;
    struct kiln_axis axis;
    int64_t along_axis;
    int64_t along_k;
};

static struct factor factor_of(const struct kiln_call *call, int operand, int32_t back)
{
    const struct kiln_geometry *geometry = &call->operands[operand];
    if (geometry->desc.rank == 1) {
        return (struct factor){geometry, {.extent = 1}, 0, kiln_stride_from_end(geometry, 1)};
    }
    return (struct factor){geometry, kiln_result_axis(call, back),
                           kiln_stride_from_end(geometry, 3 - operand),
                           kiln_stride_from_end(geometry, operand)};
}

// A kernel is built for its operands' types, for the steps that it applies to the first, and for a
// further input that is one row. Bytes have zero points of their own.
static bool may_exchange(const struct kiln_call *call)
{
    const kiln_type type = call->operands[1].desc.type;
    bool may = type == call->operands[2].desc.type && kiln_type_size(type) > 1 &&
               call->rules->number != KILN_LOADING_MATMUL_NUMBER;
    for (size_t at = 3; at <= call->input_count; at++) {
        const struct kiln_geometry *further = &call->operands[at];
        may = may && (further->count <= 1 ||
                      further->count != further->desc.shape[further->desc.rank - 1]);
    }
    return may;
}

// The product's transpose is that of the transposes, in the other order.
static void exchange(struct kiln_planner *planner, struct factor *rows, struct factor *columns)
{
    const struct kiln_planner before = *planner;
    const struct factor first = *rows;
    *rows = *columns;
    *columns = first;
    for (int at = 1; at <= 2; at++) {
        planner->buffers[at] = before.buffers[3 - at];
        planner->offsets[at] = before.offsets[3 - at];
    }
}

kiln_status kiln_matmul_plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    const kiln_desc *a = &call->operands[1].desc;
    const int32_t has_columns = call->operands[2].desc.rank > 1;
    const int32_t matrix_axes = has_columns + (a->rank > 1);
    struct factor rows = factor_of(call, 1, 1 + has_columns);
    struct factor columns = factor_of(call, 2, 1);
    if (may_exchange(call) && rows.axis.extent > 1 &&
        (columns.axis.extent == 1 ||
         kiln_abs(rows.axis.stride[0]) < kiln_abs(columns.axis.stride[0]))) {
        exchange(planner, &rows, &columns);
    }
    struct kiln_gemm gemm = {
        .result = kiln_result_empty(call), .channels = a->shape[a->rank - 1], .has_weights = true};
    struct kiln_result_space *result = &gemm.result;

    // Items that share their weights are just more rows.
    struct kiln_space shared = {.rank = 1, .operands = result->batch.operands, .axis = {rows.axis}};
    shared.axis->stride[KILN_INPUT] = rows.along_axis;
    shared.axis->stride[KILN_WEIGHTS] = 0;
    for (int32_t back = 1; back <= call->rank - matrix_axes; back++) {
        struct kiln_axis axis = kiln_result_axis(call, matrix_axes + back);
        axis.stride[KILN_INPUT] = kiln_stride_from_end(rows.geometry, 2 + back);
        axis.stride[KILN_WEIGHTS] = kiln_stride_from_end(columns.geometry, 2 + back);
        struct kiln_space *space = axis.stride[KILN_WEIGHTS] ? &result->batch : &shared;
        space->axis[space->rank++] = axis;
    }
    kiln_gemm_take_rows(&gemm, shared);
    result->axis[KILN_XS].stride[KILN_WEIGHTS] = columns.along_k;
    result->axis[KILN_COLUMNS] = columns.axis;
    result->axis[KILN_COLUMNS].stride[KILN_INPUT] = rows.along_k;
    result->axis[KILN_COLUMNS].stride[KILN_WEIGHTS] = columns.along_axis;
    return kiln_gemm_plan(planner, gemm);
}

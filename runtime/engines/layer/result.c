#include "engines/layer/result.h"

#include "op/shape.h"
#include "shape/boxes.h"
#include "shape/encode.h"

#include <inttypes.h>

kiln_status kiln_result_batch(const struct kiln_call *call, size_t inputs, int32_t added,
                              kiln_desc *output)
{
    int32_t matrix_axes[KILN_MAX_OPERANDS];
    for (size_t at = 0; at < inputs; at++) {
        matrix_axes[at] = 2;
    }
    KILN_TRY(kiln_broadcast_batches(call->operands + 1, inputs, matrix_axes, &output->rank,
                                    output->shape));
    output->rank += added;
    return KILN_OK;
}

kiln_status kiln_check_extent(int64_t extent, const char *what)
{
    return extent <= KILN_MAX_EXTENT
               ? KILN_OK
               : KILN_FAIL(KILN_UNSUPPORTED, "%s, at %" PRId64 ", is past the limit of 2^30", what,
                           extent);
}

kiln_status kiln_check_broadcast(const kiln_desc *desc, const kiln_desc *whole)
{
    for (int32_t back = 1; back <= desc->rank; back++) {
        const int64_t extent = desc->shape[desc->rank - back];
        if (back > whole->rank || (extent != 1 && extent != whole->shape[whole->rank - back])) {
            return KILN_INVALID("shape %s does not broadcast to %s on axis %d", KILN_SHAPE(*desc),
                                KILN_SHAPE(*whole), -back);
        }
    }
    return KILN_OK;
}

kiln_status kiln_result_settle(struct kiln_call *call, size_t first, const kiln_desc *output)
{
    call->rank = output->rank;
    memcpy(call->shape, output->shape, sizeof call->shape);
    for (size_t at = 1; at <= call->input_count; at++) {
        const kiln_desc *desc = &call->operands[at].desc;
        for (int32_t axis = 0; axis < desc->rank; axis++) {
            KILN_TRY(kiln_check_extent(desc->shape[axis], "an axis"));
        }
        KILN_TRY(at >= first ? kiln_check_broadcast(desc, output) : KILN_OK);
    }
    return KILN_OK;
}

struct kiln_axis kiln_result_axis(const struct kiln_call *call, int32_t back)
{
    struct kiln_axis axis = {.extent = call->shape[call->rank - back]};
    for (size_t at = 0; at <= call->input_count; at++) {
        axis.stride[at] = kiln_stride_from_end(&call->operands[at], back);
    }
    return axis;
}

struct kiln_result_space kiln_result_empty(const struct kiln_call *call)
{
    return (struct kiln_result_space){
        .batch.operands = (int)call->input_count + 1,
        .axis = {{.extent = 1}, {.extent = 1}, {.extent = 1}, {.extent = 1}}};
}

void kiln_result_take_rows(struct kiln_result_space *result, struct kiln_space rows)
{
    kiln_space_simplify(&rows);
    for (int at = 0, next = KILN_XS; at < rows.rank; at++) {
        const struct kiln_axis *axis = &rows.axis[at];
        if (next >= 0 && axis->extent <= KILN_MAX_EXTENT / kiln_result_rows(result)) {
            result->axis[next--] = *axis;
        } else {
            result->batch.axis[result->batch.rank++] = *axis;
        }
    }
    kiln_space_simplify(&result->batch);
}

int64_t kiln_result_rows(const struct kiln_result_space *result)
{
    return result->axis[KILN_IMAGES].extent * result->axis[KILN_YS].extent *
           result->axis[KILN_XS].extent;
}

bool kiln_result_fits_32_bits(const struct kiln_result_space *result, size_t own_inputs,
                              const int64_t (*own_reach)[KILN_MATRIX_AXES])
{
    bool fits = true;
    for (size_t at = 0; at < (size_t)result->batch.operands; at++) {
        double span = 0;
        for (int slot = 0; slot < KILN_MATRIX_AXES; slot++) {
            const struct kiln_axis *axis = &result->axis[slot];
            span += (double)kiln_abs(axis->stride[at]) *
                    (double)(at >= 1 && at <= own_inputs ? own_reach[at - 1][slot] : axis->extent);
        }
        fits = fits && span <= INT32_MAX;
    }
    return fits;
}

static void describe(const struct kiln_result_space *result, struct kiln_tiling tiling,
                     kiln_result *job)
{
    *job = (kiln_result){.width = (int32_t)result->axis[KILN_XS].extent,
                         .height = (int32_t)result->axis[KILN_YS].extent,
                         .rows = (int32_t)kiln_result_rows(result),
                         .columns = (int32_t)result->axis[KILN_COLUMNS].extent,
                         .tile_rows = (int32_t)tiling.rows,
                         .tile_columns = (int32_t)tiling.columns,
                         .split_k = (int32_t)tiling.split_k,
                         .k = (int32_t)tiling.k};
    job->row_tiles = (int32_t)kiln_ceil_div(job->rows, tiling.rows);
    job->column_tiles = (int32_t)kiln_ceil_div(job->columns, tiling.columns);
    job->by_width = kiln_divisor_of(job->width);
    job->by_height = kiln_divisor_of(job->height);
    job->by_column_tiles = kiln_divisor_of(job->column_tiles);
    job->by_tiles =
        kiln_divisor_of(kiln_min((int64_t)job->row_tiles * job->column_tiles, KILN_MAX_EXTENT));
    job->by_split_k = kiln_divisor_of(job->split_k);
}

static kiln_walk place_operands(const struct kiln_planner *planner,
                                const struct kiln_result_space *result, struct kiln_space box,
                                struct kiln_launch *launch)
{
    kiln_space_simplify(&box);
    const kiln_walk walk = kiln_space_walk(&box, launch->operands);
    for (int at = 0; at < box.operands; at++) {
        for (int slot = 0; slot < KILN_MATRIX_AXES; slot++) {
            launch->operands[at].delta[KILN_IMAGE_SLOT + slot] = result->axis[slot].stride[at];
        }
        if (launch->buffers[at] != planner->buffers[at]) {
            launch->operands[at] = (kiln_operand){0};
        }
    }
    return walk;
}

kiln_status kiln_result_launch(struct kiln_planner *planner, const struct kiln_launch *launch,
                               const struct kiln_result_space *result, struct kiln_tiling tiling,
                               kiln_result *job, size_t job_size)
{
    KILN_TRY(kiln_check_extent(kiln_result_rows(result), "the number of rows"));
    describe(result, tiling, job);
    const int64_t units = (int64_t)job->row_tiles * job->column_tiles * job->split_k;
    KILN_TRY(kiln_check_extent(units, "the number of tiles"));
    const int64_t most =
        kiln_planner_most_units(planner, launch->kernel, tiling.rows * tiling.columns,
                                (double)tiling.k / (double)tiling.split_k);
    struct kiln_boxes boxes = {
        .whole = &result->batch,
        .limit = kiln_min(KILN_MAX_EXTENT / units,
                          kiln_space_inner_count(&result->batch, KILN_BATCH_LEVELS))};
    while (kiln_boxes_next(&boxes)) {
        struct kiln_launch placed = *launch;
        job->batch = place_operands(planner, result, boxes.box, &placed);
        for (int64_t first = 0; first < units * job->batch.count; first += most) {
            job->first = (uint32_t)first;
            job->end = (uint32_t)kiln_min(first + most, units * job->batch.count);
            KILN_TRY(kiln_planner_add(planner, &placed,
                                      kiln_ceil_div(job->end - job->first, tiling.per_group), job,
                                      job_size));
        }
    }
    return KILN_OK;
}

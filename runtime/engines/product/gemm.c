// A GEMM's properties, which strategies choose by.
#include "engines/product/product.h"

static int64_t weight_stride(const struct kiln_gemm *gemm, int slot)
{
    return gemm->result.axis[slot].stride[KILN_WEIGHTS];
}

bool kiln_gemm_is_flat(const struct kiln_gemm *gemm)
{
    const int64_t between_taps = weight_stride(gemm, KILN_XS) * gemm->channels;
    return gemm->has_weights &&
           (gemm->x.taps == 1 || weight_stride(gemm, KILN_YS) == between_taps) &&
           (gemm->y.taps == 1 || weight_stride(gemm, KILN_IMAGES) == between_taps * gemm->x.taps);
}

bool kiln_gemm_has_k_major_weights(const struct kiln_gemm *gemm)
{
    return kiln_abs(weight_stride(gemm, KILN_XS)) < kiln_abs(weight_stride(gemm, KILN_COLUMNS)) &&
           weight_stride(gemm, KILN_COLUMNS) != 1;
}

bool kiln_gemm_fits_32_bits(const struct kiln_gemm *gemm)
{
    const struct kiln_axis *axis = gemm->result.axis;
    const int64_t columns = axis[KILN_COLUMNS].extent;
    const int64_t reach[][KILN_MATRIX_AXES] = {
        {axis[KILN_IMAGES].extent, gemm->y.source, gemm->x.source,
         gemm->is_depthwise ? columns : gemm->channels},
        {gemm->y.taps, gemm->x.taps, gemm->channels, columns},
        {0, 0, gemm->channels, columns},
        {0, 0, gemm->channels, columns}};
    return kiln_gemm_k(gemm) > 0 && gemm->y.source > 0 && gemm->x.source > 0 &&
           kiln_result_fits_32_bits(&gemm->result, 1 + gemm->has_weights + gemm->block_inputs,
                                    reach);
}

int64_t kiln_gemm_outputs(const struct kiln_gemm *gemm)
{
    return kiln_space_count(&gemm->result.batch) * kiln_result_rows(&gemm->result) *
           gemm->result.axis[KILN_COLUMNS].extent;
}

int64_t kiln_gemm_tiles(const struct kiln_gemm *gemm, int64_t rows, int64_t columns)
{
    return kiln_space_count(&gemm->result.batch) *
           kiln_ceil_div(kiln_result_rows(&gemm->result), rows) *
           kiln_ceil_div(kiln_gemm_columns(gemm), columns);
}

bool kiln_gemm_takes_tiles(const struct kiln_gemm *gemm)
{
    enum { LEAST_OUTPUTS = 16 };
    const bool is_alone = kiln_space_count(&gemm->result.batch) == 1;
    const bool fills_enough =
        kiln_result_rows(&gemm->result) * kiln_gemm_columns(gemm) >= LEAST_OUTPUTS ||
        (is_alone && kiln_gemm_k(gemm) >= LEAST_OUTPUTS);
    return !gemm->is_depthwise && kiln_gemm_fits_32_bits(gemm) && fills_enough;
}

// The variants after the first KILN_TILE_SIZES are the same tiles, for k-major weights. Either of a
// pair takes any weights, so the other one serves if a bundle lacks the best.
const struct kiln_kernel *kiln_gemm_kernel(const struct kiln_planner *planner,
                                           const struct kiln_strategy *strategy,
                                           const struct kiln_gemm *gemm, int size)
{
    const int first = kiln_gemm_has_k_major_weights(gemm) ? KILN_TILE_SIZES : 0;
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, first + size);
    if (!kernel) {
        kernel = kiln_planner_kernel(planner, strategy, KILN_TILE_SIZES - first + size);
    }
    return kernel && kernel->tile > 0 ? kernel : NULL;
}

struct kiln_tiling kiln_gemm_any_tiling(const struct kiln_planner *planner,
                                        const struct kiln_kernel *kernel,
                                        const struct kiln_gemm *gemm)
{
    enum { CPU_TILE = 256 };
    const struct kiln_result_space *result = &gemm->result;
    const int64_t size = kernel->for_cpu ? CPU_TILE : kiln_planner_group(planner, kernel);
    const int64_t columns = result->axis[KILN_COLUMNS].extent;
    const int64_t by_rows = size / kiln_min(kiln_result_rows(result), size);
    const int64_t width = kiln_result_has_rows(result)
                              ? kiln_ceil_div(columns, kiln_ceil_div(columns, size))
                              : kiln_min(columns, by_rows);
    return (struct kiln_tiling){
        .rows = size / width, .columns = width, .split_k = 1, .per_group = 1};
}

struct kiln_space kiln_rows_sharing_weights(const struct kiln_call *call, size_t last_shared)
{
    struct kiln_space rows = {.operands = (int)call->input_count + 1};
    for (int32_t back = 2; back <= call->rank; back++) {
        struct kiln_axis *axis = &rows.axis[rows.rank++];
        *axis = kiln_result_axis(call, back);
        for (size_t at = KILN_WEIGHTS; at <= last_shared; at++) {
            axis->stride[at] = 0;
        }
    }
    return rows;
}

void kiln_gemm_take_rows(struct kiln_gemm *gemm, struct kiln_space rows)
{
    kiln_result_take_rows(&gemm->result, rows);
    const int32_t height = (int32_t)gemm->result.axis[KILN_YS].extent;
    const int32_t width = (int32_t)gemm->result.axis[KILN_XS].extent;
    gemm->y = (kiln_window){.source = height, .extent = height, .taps = 1, .stride = 1};
    gemm->x = (kiln_window){.source = width, .extent = width, .taps = 1, .stride = 1};
}

kiln_status kiln_gemm_plan(struct kiln_planner *planner, struct kiln_gemm gemm)
{
    struct kiln_axis *axis = gemm.result.axis;
    if (planner->call->operands[0].count == 0) {
        return KILN_OK;
    }
    kiln_space_simplify(&gemm.result.batch);
    if (gemm.has_weights) {
        // With one channel, the next k is the next tap.
        if (gemm.channels == 1 && gemm.block_inputs == 0) {
            axis[KILN_XS].stride[KILN_WEIGHTS] =
                weight_stride(&gemm, gemm.x.taps > 1 ? KILN_YS : KILN_IMAGES);
        }
        kiln_planner_count_flops(planner,
                                 2 * (double)kiln_gemm_outputs(&gemm) * (double)kiln_gemm_k(&gemm));
    }
    return kiln_plan_best(planner, &gemm.result.batch);
}

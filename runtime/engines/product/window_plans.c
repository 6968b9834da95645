// Makes GEMMs of convolutions and pools.
#include "engines/product/product.h"

static void add_weights(const struct kiln_call *call, const struct kiln_windowed *windowed,
                        struct kiln_result_space *result)
{
    const struct kiln_geometry *weights = &call->operands[KILN_WEIGHTS];
    const bool is_transposed = kiln_window_op_of(call) == KILN_CONV_TRANSPOSE;
    const int64_t outermost = kiln_stride_from_end(weights, call->rank);
    const int64_t second = kiln_stride_from_end(weights, call->rank - 1);
    result->axis[KILN_IMAGES].stride[KILN_WEIGHTS] =
        windowed->spatial_axes == 2 ? kiln_stride_from_end(weights, 2) : 0;
    result->axis[KILN_YS].stride[KILN_WEIGHTS] = kiln_stride_from_end(weights, 1);
    result->axis[KILN_XS].stride[KILN_WEIGHTS] = is_transposed ? outermost : second;
    result->axis[KILN_COLUMNS].stride[KILN_WEIGHTS] = is_transposed ? second : outermost;
    result->batch.axis->stride[KILN_WEIGHTS] =
        outermost * (is_transposed ? windowed->group_inputs : windowed->group_outputs);
}

// Each group is an item of the batch. If all have one channel, they are the columns instead.
static struct kiln_gemm gemm_of(const struct kiln_call *call, const struct kiln_windowed *windowed)
{
    struct kiln_gemm gemm = {.result = kiln_result_empty(call),
                             .y = windowed->along[0],
                             .x = windowed->along[1],
                             .channels = windowed->group_inputs,
                             .has_weights = kiln_window_op_of(call) < KILN_MAX_POOL,
                             .is_depthwise =
                                 windowed->group_inputs == 1 && windowed->group_outputs == 1};
    // A convolution of one channel has no vector of them, so it does better as a plain product.
    gemm.is_depthwise = gemm.is_depthwise && (windowed->groups > 1 || !gemm.has_weights);
    struct kiln_result_space *result = &gemm.result;
    struct kiln_axis *columns = &result->axis[KILN_COLUMNS];
    struct kiln_axis *groups = result->batch.axis;
    const int32_t x_back = windowed->channel_axis == 1 ? 1 : 2;
    result->axis[KILN_IMAGES] = kiln_result_axis(call, call->rank);
    result->axis[KILN_XS] = kiln_result_axis(call, x_back);
    if (windowed->spatial_axes == 2) {
        result->axis[KILN_YS] = kiln_result_axis(call, x_back + 1);
    }
    *columns = kiln_result_axis(call, call->rank - windowed->channel_axis);
    columns->extent = windowed->group_outputs;
    result->batch.rank = 1;
    groups->extent = windowed->groups;
    for (int at = 0; at < result->batch.operands; at++) {
        groups->stride[at] = columns->stride[at] *
                             (at == KILN_INPUT ? windowed->group_inputs : windowed->group_outputs);
    }
    if (gemm.has_weights) {
        add_weights(call, windowed, result);
    }
    if (gemm.is_depthwise) {
        *columns = *groups;
        *groups = (struct kiln_axis){.extent = 1};
    }
    return gemm;
}

// In a transposed convolution, the outputs that lie a stride apart use the same taps. This makes
// the axis a plain convolution for those from `phase` on, and gives the strides to the next phase.
static struct kiln_axis take_phase(struct kiln_gemm *gemm, int slot, int64_t phase)
{
    kiln_window *window = slot == KILN_YS ? &gemm->y : &gemm->x;
    struct kiln_axis *axis = &gemm->result.axis[slot];
    int64_t *between_taps = &gemm->result.axis[slot - 1].stride[KILN_WEIGHTS];
    const int64_t stride = window->stride;
    const int64_t common = kiln_gcd(stride, window->dilation);
    int64_t tap = 0;
    while (tap < window->taps && (phase + window->before - tap * window->dilation) % stride != 0) {
        tap++;
    }
    struct kiln_axis next = *axis;
    next.stride[KILN_INPUT] = 0;
    next.stride[KILN_WEIGHTS] = *between_taps;
    for (int at = 0; at < gemm->result.batch.operands; at++) {
        const bool is_own = at == KILN_INPUT || at == KILN_WEIGHTS;
        gemm->result.batch.base[at] += next.stride[at] * (is_own ? tap % window->taps : phase);
        axis->stride[at] *= is_own ? 1 : stride;
    }
    *between_taps *= stride / common;
    axis->extent = kiln_ceil_div(axis->extent - phase, stride);
    *window = (kiln_window){
        .source = window->source,
        .extent = (int32_t)axis->extent,
        .taps = (int32_t)kiln_ceil_div(window->taps - tap, stride / common),
        .stride = 1,
        .dilation = (int32_t)(-window->dilation / common),
        .before = (int32_t)((tap * window->dilation - phase - window->before) / stride)};
    return next;
}

// Whether each phase has one tap of its own, so that the phases can be a batch.
static bool has_like_phases(const kiln_window *window)
{
    return window->taps == window->stride && window->dilation == 1 && window->before == 0 &&
           window->extent == (int64_t)window->source * window->stride;
}

static kiln_status plan_phases(struct kiln_planner *planner, const struct kiln_gemm *whole)
{
    const bool is_batch = has_like_phases(&whole->y) && has_like_phases(&whole->x);
    for (int64_t y = 0; y < (is_batch ? 1 : kiln_min(whole->y.stride, whole->y.extent)); y++) {
        for (int64_t x = 0; x < (is_batch ? 1 : kiln_min(whole->x.stride, whole->x.extent)); x++) {
            struct kiln_gemm gemm = *whole;
            struct kiln_space *batch = &gemm.result.batch;
            batch->axis[1] = take_phase(&gemm, KILN_XS, x);
            batch->axis[2] = take_phase(&gemm, KILN_YS, y);
            batch->axis[1].extent = whole->x.stride;
            batch->axis[2].extent = whole->y.stride;
            batch->rank = is_batch ? 3 : 1;
            KILN_TRY(kiln_gemm_plan(planner, gemm));
        }
    }
    return KILN_OK;
}

kiln_status kiln_windowed_plan(struct kiln_planner *planner)
{
    struct kiln_windowed windowed;
    KILN_TRY(kiln_windowed_read(planner->call, &windowed));
    const struct kiln_gemm gemm = gemm_of(planner->call, &windowed);
    return kiln_window_op_of(planner->call) == KILN_CONV_TRANSPOSE ? plan_phases(planner, &gemm)
                                                                   : kiln_gemm_plan(planner, gemm);
}

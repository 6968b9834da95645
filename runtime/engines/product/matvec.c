// A few rows times constant weights that are contiguous along k. Only the generator makes this op,
// beside the product that it stands for.
#include "engines/product/matvec_job.h"
#include "engines/product/product.h"
#include "shape/encode.h"

// The weights' matrices follow the input. Then come the norm's vectors, and the steps' tensors.
enum { MATRICES, VECTORS, PAIRS };

const struct kiln_option kiln_matvec_options[] = {
    [MATRICES] = {.name = "matrices", .kind = KILN_OPTION_SIZES, .help = "of the weights"},
    [VECTORS] = {.name = "vectors", .kind = KILN_OPTION_SIZES, .help = "of the norm"},
    [PAIRS] = {.name = "pairs",
               .kind = KILN_OPTION_FLAG,
               .help = "a result comes from a column of each half"},
    {0},
};

static size_t last_matrix(const struct kiln_call *call)
{
    return KILN_INPUT + (size_t)call->options[MATRICES].list.items[0];
}

static size_t last_own(const struct kiln_call *call)
{
    return last_matrix(call) + (size_t)call->options[VECTORS].list.items[0];
}

static int64_t k_of(const struct kiln_call *call)
{
    return call->operands[KILN_INPUT].desc.shape[call->rank - 1];
}

kiln_status kiln_matvec_infer(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *input = &call->operands[KILN_INPUT].desc;
    const kiln_desc *weights = &call->operands[KILN_WEIGHTS].desc;
    if (input->rank == 0 || weights->rank != 2 || last_own(call) > call->input_count) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "its inputs do not fit its options");
    }
    output->rank = input->rank;
    memcpy(output->shape, input->shape, sizeof output->shape);
    output->shape[output->rank - 1] = weights->shape[0] >> call->options[PAIRS].flag;
    return kiln_result_settle(call, last_own(call) + 1, output);
}

kiln_status kiln_matvec_plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    const int64_t count = call->operands[0].count;
    struct kiln_result_space result = kiln_result_empty(call);
    kiln_result_take_rows(&result, kiln_rows_sharing_weights(call, last_own(call)));
    result.axis[KILN_COLUMNS] = kiln_result_axis(call, 1);
    for (size_t at = KILN_WEIGHTS; at <= last_matrix(call); at++) {
        result.axis[KILN_COLUMNS].stride[at] = kiln_stride_from_end(&call->operands[at], 2);
    }
    kiln_planner_count_flops(planner,
                             (double)(count << call->options[PAIRS].flag) * 2 * (double)k_of(call));
    return count > 0 ? kiln_plan_best(planner, &result.batch) : KILN_OK;
}

// The kernel's record has the elements in a chunk of k as its lanes, and the results that a
// work-item computes together as its tile.
static kiln_status plan_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *batch)
{
    const struct kiln_result_space *result = kiln_result_of(batch);
    const struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    const int64_t k = k_of(planner->call);
    struct kiln_tiling tiling = {kiln_result_rows(result), kernel->tile, k, 1, 1};
    kiln_matvec_job job = {.threads = 1, .processor = kiln_processor_flags(planner)};
    if (kernel->for_cpu) {
        tiling.rows = kiln_min(tiling.rows, KILN_KEPT_ELEMENTS / (k + KILN_LONGEST_CHUNK));
    } else {
        const int64_t least = kiln_min(KILN_LEAST_THREADS, launch.group);
        const int64_t chunks = kiln_ceil_div(k, kernel->lanes);
        const int64_t turns = kiln_ceil_div(chunks, launch.group / least * least);
        job.threads = (int32_t)(kiln_ceil_div(chunks, turns * least) * least);
        tiling.columns *= launch.group / job.threads;
    }
    // Further rows read the weights again, which a GPU must still have in its first cache.
    if (kernel->for_cpu || tiling.rows == 1) {
        const int64_t groups = planner->compute_units * kernel->waves;
        tiling.columns *= kiln_ceil_div(result->axis[KILN_COLUMNS].extent, groups * tiling.columns);
    }
    job.by_threads = kiln_divisor_of(job.threads);
    return tiling.rows > 0
               ? kiln_result_launch(planner, &launch, result, tiling, &job.result, sizeof job)
               : KILN_FAIL(KILN_BAD_BUNDLE, "its rows are too long");
}

const struct kiln_strategy kiln_product_matvec = {
    .name = "product.matvec",
    .revision = 1,
    .job_bytes = sizeof(kiln_matvec_job),
    .always = true,
    .plan = plan_tiles,
};

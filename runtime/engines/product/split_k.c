// Launches a GEMM. If k is split, product.finish adds up the partial sums in a second launch.
#include "engines/product/product.h"
#include "shape/encode.h"

enum { MOST_SCRATCH_BYTES = 16 << 20, MOST_SPLITS = 256, SPLIT_MULTIPLE = 64 };

static int64_t most_splits(const struct kiln_planner *planner, const struct kiln_gemm *gemm)
{
    const int64_t sum_bytes = planner->call->signature->partial_bytes;
    if (sum_bytes == 0 || !gemm->has_weights || gemm->result.batch.rank > KILN_BATCH_LEVELS) {
        return 1;
    }
    const int64_t fitting = MOST_SCRATCH_BYTES / sum_bytes / kiln_gemm_outputs(gemm);
    return kiln_max(kiln_min(fitting, MOST_SPLITS), 1);
}

int64_t kiln_gemm_split_k(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                          const struct kiln_gemm *gemm, int64_t groups, int64_t least)
{
    const int64_t wanted = planner->compute_units * kernel->waves / groups;
    return kiln_max(
        kiln_min(kiln_min(wanted, kiln_gemm_k(gemm) / least), most_splits(planner, gemm)), 1);
}

static kiln_status add_finish(struct kiln_planner *planner, const struct kiln_gemm *gemm,
                              uint32_t partials, kiln_product_job job)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, &kiln_product_finish, 0);
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, gemm->result.batch.operands);
    launch.buffers[KILN_INPUT] = partials;
    launch.finishes = true;
    job.summed_splits = job.result.split_k;
    return kiln_result_launch(planner, &launch, &gemm->result,
                              kiln_gemm_any_tiling(planner, kernel, gemm), &job.result, sizeof job);
}

kiln_status kiln_gemm_launch(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_gemm *gemm, struct kiln_tiling tiling)
{
    _Static_assert(sizeof(kiln_product_job) <= KILN_MAX_JOB_BYTES, "a launch holds the job");
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, gemm->result.batch.operands);
    tiling.k = kiln_gemm_k(gemm);
    const int64_t k_per_split =
        kiln_max(kiln_ceil_div(tiling.k, tiling.split_k * SPLIT_MULTIPLE), 1) * SPLIT_MULTIPLE;
    tiling.split_k = kiln_max(kiln_ceil_div(tiling.k, k_per_split), 1);
    kiln_product_job job = {.y = gemm->y,
                            .x = gemm->x,
                            .by_channels = kiln_divisor_of(gemm->channels),
                            .by_taps = kiln_divisor_of(gemm->x.taps),
                            .channels = (int32_t)gemm->channels,
                            .k_per_split = (int32_t)k_per_split,
                            .is_depthwise = gemm->is_depthwise,
                            .is_flat = kiln_gemm_is_flat(gemm),
                            .processor = kiln_processor_flags(planner)};
    if (tiling.split_k > 1) {
        const int64_t sum_bytes = planner->call->signature->partial_bytes;
        const int64_t bytes = kiln_gemm_outputs(gemm) * tiling.split_k * sum_bytes;
        KILN_TRY(kiln_recipe_add_temporary(planner->recipe, (uint64_t)bytes, sum_bytes,
                                           &launch.buffers[0]));
    }
    KILN_TRY(kiln_result_launch(planner, &launch, &gemm->result, tiling, &job.result, sizeof job));
    return tiling.split_k > 1 ? add_finish(planner, gemm, launch.buffers[0], job) : KILN_OK;
}

const struct kiln_strategy kiln_product_finish = {
    .name = "product.finish",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .always = true,
    .finishes = true,
};

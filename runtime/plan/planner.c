#include "plan/planner.h"

#include <stdlib.h>

enum { MAX_LAUNCHES = 1 << 18 };

const struct kiln_kernel *kiln_planner_kernel(const struct kiln_planner *planner,
                                              const char *strategy, int variant)
{
    const struct kiln_signature *signature = planner->call->signature;
    char name[KILN_MAX_NAME + 32];
    char *end =
        stpcpy(name, strcmp(strategy, "finish") == 0 ? signature->finish : signature->family);
    end = stpcpy(stpcpy(end, "_"), strategy);
    end[0] = (char)(variant ? '0' + variant : 0);
    end[1] = 0;
    const struct kiln_kernel *kernel = kiln_catalog_kernel(planner->catalog, planner->target, name);
    return kernel && kernel->revision == KILN_KNOWN_REVISION ? kernel : NULL;
}

int64_t kiln_planner_group(const struct kiln_planner *planner, const struct kiln_kernel *kernel)
{
    return planner->group_of ? planner->group_of(planner->user, kernel->program)
                             : planner->catalog->programs[kernel->program].group;
}

int64_t kiln_planner_groups_for(const struct kiln_planner *planner,
                                const struct kiln_kernel *kernel, int64_t count)
{
    return kiln_ceil_div(count, kiln_planner_group(planner, kernel) * kernel->run * kernel->lanes);
}

bool kiln_planner_streams(const struct kiln_planner *planner, const struct kiln_kernel *kernel)
{
    const struct kiln_geometry *output = &planner->call->operands[0];
    return kernel->stream_bytes > 0 && output->count * output->element_size >= kernel->stream_bytes;
}

static kiln_status grow(struct kiln_recipe *recipe)
{
    if (recipe->count == MAX_LAUNCHES) {
        return KILN_FAIL(KILN_UNSUPPORTED, "the job needs more than %d launches", MAX_LAUNCHES);
    }
    if (recipe->count == recipe->capacity) {
        const size_t capacity = recipe->capacity ? 2 * recipe->capacity : 2;
        struct kiln_launch *larger = realloc(recipe->launches, capacity * sizeof *larger);
        if (!larger) {
            return KILN_NO_MEMORY();
        }
        recipe->launches = larger;
        recipe->capacity = capacity;
    }
    return KILN_OK;
}

kiln_status kiln_planner_add(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             int64_t groups, int operands, struct kiln_launch **launch)
{
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t max_global = planner->catalog->programs[kernel->program].max_global;
    const int64_t rows = kiln_ceil_div(groups, max_global / group);
    if (rows > max_global) {
        return KILN_FAIL(KILN_UNSUPPORTED, "the job is too large for the grid of %s", kernel->name);
    }
    KILN_TRY(grow(&planner->recipe));
    *launch = &planner->recipe.launches[planner->recipe.count++];
    **launch =
        (struct kiln_launch){.kernel = kernel,
                             .group = (uint32_t)group,
                             .grid = {(size_t)(kiln_ceil_div(groups, rows) * group), (size_t)rows},
                             .operand_count = operands};
    for (int at = 0; at < operands; at++) {
        const kiln_desc *desc = &planner->call->operands[at].desc;
        (*launch)->tensors[at] = (int8_t)at;
        (*launch)->operands[at].quant = (kiln_quant){desc->step, desc->zero_point};
    }
    return KILN_OK;
}

kiln_status kiln_plan_call(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    const uint32_t engine = call->record->engine;
    const bool device_axes = engine == KILN_ENGINE_REVERSE && call->input_count == 2;
    if (!kiln_planner_kernel(planner, device_axes ? "dynamic" : "general", 0) ||
        (engine == KILN_ENGINE_REDUCE && !kiln_planner_kernel(planner, "finish", 0))) {
        return KILN_MISSING_KERNEL;
    }
    if (engine == KILN_ENGINE_FILL_BORDER) {
        return kiln_plan_fill_border(planner);
    }
    if (call->operands[0].count == 0) {
        return KILN_OK;
    }
    switch (engine) {
    case KILN_ENGINE_REDUCE:
        return kiln_plan_reduce(planner);
    case KILN_ENGINE_SOFTMAX:
        return kiln_plan_softmax(planner);
    case KILN_ENGINE_PAD:
        return kiln_plan_pad(planner);
    default:
        return device_axes ? kiln_plan_device_axes(planner) : kiln_plan_map(planner);
    }
}

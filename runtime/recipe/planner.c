#include "recipe/planner.h"

const struct kiln_kernel *kiln_planner_kernel(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy, int variant)
{
    const struct kiln_signature *signature = planner->call->signature;
    const struct kiln_kernel_name name =
        kiln_kernel_name(strategy->finishes ? signature->finish : signature->family, strategy->name,
                         variant, strategy->revision);
    const struct kiln_kernel *kernel =
        kiln_catalog_best_kernel(planner->catalog, planner->targets, name.text);
    if (!kernel || kernel->revision != strategy->revision || !kiln_kernel_is_plannable(kernel) ||
        kiln_planner_group(planner, kernel) == 0) {
        return NULL;
    }
    const enum kiln_algorithm own = kernel->serial ? KILN_FOR_CPU : KILN_FOR_GPU;
    return strategy->algorithm == KILN_FOR_ANY || strategy->algorithm == own ? kernel : NULL;
}

bool kiln_planner_serves(const struct kiln_planner *planner)
{
    for (const struct kiln_strategy *const *row = planner->call->rules->strategies; *row; row++) {
        if ((*row)->always && !kiln_planner_kernel(planner, *row, 0)) {
            return false;
        }
    }
    return true;
}

kiln_status kiln_plan_call(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    const struct kiln_op_rules *rules = call->rules;
    planner->recipe->name = call->record->name;
    for (size_t at = 0; at <= call->input_count; at++) {
        const struct kiln_buffer buffer = {.role = at == 0 ? KILN_BUFFER_OUTPUT : KILN_BUFFER_INPUT,
                                           .geometry = call->operands[at],
                                           .uses_padding = at == 0 && rules->writes_padding,
                                           .may_be_output = rules->allows_in_place};
        KILN_TRY(kiln_recipe_add_buffer(planner->recipe, &buffer, &planner->buffers[at]));
    }
    planner->first_param = planner->recipe->param_count;
    for (size_t at = 0; at < call->param_count; at++) {
        KILN_TRY(kiln_recipe_add_param(planner->recipe, &call->params[at]));
    }
    return call->operands[0].count > 0 || rules->writes_padding ? rules->plan(planner) : KILN_OK;
}

kiln_status kiln_plan_best(struct kiln_planner *planner, const struct kiln_space *space)
{
    // The general strategy ends the search, since it is always there and fits any space.
    for (const struct kiln_strategy *const *row = planner->call->rules->strategies;; row++) {
        const struct kiln_kernel *kernel = (*row)->choose ? (*row)->choose(planner, *row, space)
                                                          : kiln_planner_kernel(planner, *row, 0);
        if (kernel) {
            return (*row)->plan(planner, kernel, space);
        }
    }
}

int64_t kiln_planner_group(const struct kiln_planner *planner, const struct kiln_kernel *kernel)
{
    return planner->groups ? atomic_load(&planner->groups[kernel->program])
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

struct kiln_launch kiln_planner_begin(const struct kiln_planner *planner,
                                      const struct kiln_kernel *kernel, int operands)
{
    struct kiln_launch launch = {.kernel = kernel,
                                 .group = (uint32_t)kiln_planner_group(planner, kernel),
                                 .operand_count = operands,
                                 .first_param = planner->first_param,
                                 .param_count = planner->call->param_count};
    for (int at = 0; at < operands; at++) {
        const kiln_desc *desc = &planner->call->operands[at].desc;
        launch.buffers[at] = planner->buffers[at];
        launch.operands[at].quant = (kiln_quant){desc->step, desc->zero_point};
    }
    return launch;
}

kiln_status kiln_planner_add(struct kiln_planner *planner, struct kiln_launch *launch,
                             int64_t groups, const void *job, size_t job_size)
{
    const int64_t max_global = planner->catalog->programs[launch->kernel->program].max_global;
    const int64_t rows = kiln_ceil_div(groups, max_global / launch->group);
    if (rows > max_global) {
        return KILN_FAIL(KILN_UNSUPPORTED, "the job is too large for the grid of %s",
                         launch->kernel->name);
    }
    launch->grid[0] = (size_t)(kiln_ceil_div(groups, rows) * launch->group);
    launch->grid[1] = (size_t)rows;
    launch->job_size = job_size;
    memcpy(launch->job, job, job_size);
    return kiln_recipe_add_launch(planner->recipe, launch);
}

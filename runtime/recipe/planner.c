#include "recipe/planner.h"

#include "base/array.h"
#include "recipe/arena.h"

static const struct kiln_kernel *look_up(const struct kiln_planner *planner,
                                         const struct kiln_strategy *strategy, int variant)
{
    const struct kiln_signature *signature = planner->call->signature;
    const struct kiln_kernel_name name =
        kiln_kernel_name(strategy->finishes ? signature->finish : signature->family, strategy->name,
                         variant, strategy->revision);
    const struct kiln_kernel *kernel =
        kiln_catalog_best_kernel(planner->catalog, planner->targets, name.text);
    return kernel && kernel->revision == strategy->revision && kiln_kernel_is_plannable(kernel)
               ? kernel
               : NULL;
}

static const struct kiln_kernel *recall(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy, int variant)
{
    const struct kiln_signature *signature = planner->call->signature;
    const uint64_t mixed = ((uintptr_t)signature + 1021 * (uintptr_t)strategy + (uint64_t)variant) *
                           UINT64_C(0x9e3779b97f4a7c15);
    struct kiln_lookup *lookup = &planner->lookups[(mixed >> 32) % KILN_LOOKUPS];
    if (lookup->signature != signature || lookup->strategy != strategy ||
        lookup->variant != variant) {
        *lookup =
            (struct kiln_lookup){signature, strategy, variant, look_up(planner, strategy, variant)};
    }
    return lookup->kernel;
}

const struct kiln_kernel *kiln_planner_kernel(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy, int variant)
{
    const struct kiln_kernel *kernel =
        (planner->lookups ? recall : look_up)(planner, strategy, variant);
    if (!kernel || kiln_planner_group(planner, kernel) == 0) {
        kernel = planner->stand_in;
    }
    if (!kernel) {
        return NULL;
    }
    const enum kiln_algorithm own = kernel->for_cpu ? KILN_FOR_CPU : KILN_FOR_GPU;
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

// A merge of two releases' bundles may list a signature twice, once for each family of kernels.
static bool has_duplicate_after(const struct kiln_catalog *catalog, const struct kiln_signature *it)
{
    return it + 1 < catalog->signatures + catalog->count[KILN_SIGNATURES] &&
           it[1].inputs == it->inputs && it[1].output == it->output &&
           it[1].param_count == it->param_count && strcmp(it[1].op, it->op) == 0;
}

bool kiln_planner_take(struct kiln_planner *planner, struct kiln_call *call)
{
    planner->call = call;
    while (!kiln_planner_serves(planner)) {
        if (!has_duplicate_after(planner->catalog, call->signature)) {
            return false;
        }
        call->signature++;
    }
    return true;
}

// An element that repeats along an axis, or in windows that overlap, counts once.
static uint64_t distinct_bytes(const struct kiln_geometry *operand)
{
    int64_t bytes = operand->element_size;
    for (int32_t axis = 0; axis < operand->desc.rank; axis++) {
        bytes *= operand->layout.strides[axis] ? operand->desc.shape[axis] : 1;
    }
    return (uint64_t)kiln_min(bytes, (int64_t)operand->layout.bytes);
}

kiln_status kiln_plan_node(struct kiln_planner *planner, const char *label, const char *origin)
{
    const struct kiln_call *call = planner->call;
    const struct kiln_geometry *output = &call->operands[0];
    struct kiln_recipe *recipe = planner->recipe;
    struct kiln_recipe_node node = {label, origin, call->rules, 0, distinct_bytes(output), 0};
    if (call->rules->writes_padding) {
        node.written_bytes = output->layout.bytes - node.written_bytes;
    }
    for (size_t at = 1; at <= call->input_count; at++) {
        node.read_bytes += distinct_bytes(&call->operands[at]);
        recipe->buffers[planner->buffers[at]].is_read = true;
    }
    KILN_TRY(kiln_array_append(&recipe->nodes, &recipe->node_count, &node, sizeof node));
    planner->first_param = recipe->param_count;
    for (size_t at = 0; at < call->param_count; at++) {
        KILN_TRY(kiln_recipe_add_param(recipe, &call->params[at]));
    }
    // An op of several results may have work to do with its first one empty.
    return output->count > 0 || call->rules->writes_padding || call->rules->only_in_pipelines
               ? call->rules->plan(planner)
               : KILN_OK;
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
    KILN_TRY(kiln_plan_node(planner, call->record->name, ""));
    return planner->recipe->buffer_count > call->input_count + 1 ? kiln_recipe_pack(planner->recipe)
                                                                 : KILN_OK;
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    return strategy->choose ? strategy->choose(planner, strategy, space)
                            : kiln_planner_kernel(planner, strategy, 0);
}

// The most widely fitting of the fast strategies that would take the space if they had kernels.
static const struct kiln_strategy *find_lacked(const struct kiln_planner *planner,
                                               const struct kiln_kernel *general,
                                               const struct kiln_space *space)
{
    const struct kiln_strategy *lacked = NULL;
    struct kiln_kernel usual = *general;
    struct kiln_planner supposing = *planner;
    usual.lanes = general->for_cpu ? 16 : 4;
    usual.tile = 4096;
    supposing.stand_in = &usual;
    for (const struct kiln_strategy *const *row = planner->call->rules->strategies; !(*row)->always;
         row++) {
        lacked = choose(&supposing, *row, space) == &usual ? *row : lacked;
    }
    return lacked;
}

kiln_status kiln_plan_best(struct kiln_planner *planner, const struct kiln_space *space)
{
    const struct kiln_strategy *const *row = planner->call->rules->strategies;
    const struct kiln_kernel *kernel = NULL;
    // The general strategy ends the search, since it is always there and fits any space.
    while (!(kernel = choose(planner, *row, space))) {
        row++;
    }
    struct kiln_recipe *recipe = planner->recipe;
    const size_t first = recipe->launch_count;
    KILN_TRY((*row)->plan(planner, kernel, space));
    const struct kiln_strategy *lacked =
        (*row)->always ? find_lacked(planner, kernel, space) : NULL;
    for (size_t at = first; (*row)->always && at < recipe->launch_count; at++) {
        recipe->launches[at].is_fallback = true;
        recipe->launches[at].lacked = lacked;
    }
    return KILN_OK;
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

int64_t kiln_planner_most_units(const struct kiln_planner *planner,
                                const struct kiln_kernel *kernel, int64_t elements, double products)
{
    const double weight = products / (double)kiln_cost_of(kernel, KILN_COST_PRODUCTS_PER_ELEMENT);
    const double most =
        (double)planner->max_elements / (double)elements / (weight > 1 ? weight : 1);
    return kiln_max((int64_t)most, 1);
}

bool kiln_planner_streams(const struct kiln_planner *planner, const struct kiln_kernel *kernel)
{
    const struct kiln_geometry *output = &planner->call->operands[0];
    return kernel->stream_bytes > 0 && output->count * output->element_size >= kernel->stream_bytes;
}

void kiln_planner_count_flops(const struct kiln_planner *planner, double flops)
{
    planner->recipe->nodes[planner->recipe->node_count - 1].flops += flops;
}

struct kiln_launch kiln_planner_begin(const struct kiln_planner *planner,
                                      const struct kiln_kernel *kernel, int operands)
{
    struct kiln_launch launch = {.kernel = kernel,
                                 .group = (uint32_t)kiln_planner_group(planner, kernel),
                                 .node = (uint32_t)planner->recipe->node_count - 1,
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
    KILN_TRY(kiln_recipe_add_launch(planner->recipe, launch));
    struct kiln_launch *added = &planner->recipe->launches[planner->recipe->launch_count - 1];
    for (int at = 0; at < added->operand_count; at++) {
        added->operands[at].base +=
            added->buffers[at] == planner->buffers[at] ? planner->offsets[at] : 0;
    }
    return KILN_OK;
}

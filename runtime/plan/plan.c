// Creates plans: finds the bundle that serves a call, plans it, and loads its kernels.
#include "plan/plan.h"

#include <stdlib.h>

struct kiln_bound_kernel *kiln_plan_slot(kiln_plan *plan, const struct kiln_kernel *record)
{
    struct kiln_bound_kernel *slot = plan->kernels;
    while (slot->record && slot->record != record) {
        slot++;
    }
    return slot;
}

static uint32_t group_of(const void *shelf, uint32_t program)
{
    return atomic_load(&((const struct kiln_shelf *)shelf)->programs[program].group);
}

static bool uses_f64(const struct kiln_call *call)
{
    bool found = false;
    for (size_t at = 0; at <= call->input_count; at++) {
        found = found || call->operands[at].desc.type == KILN_F64;
    }
    return found && call->record->engine <= KILN_ENGINE_SOFTMAX;
}

static kiln_status plan_launches(kiln_plan *plan)
{
    const kiln_context *context = plan->context;
    const struct kiln_call *call = &plan->call;
    if (uses_f64(call) && !context->device.info.has_f64) {
        return KILN_FAIL(KILN_UNSUPPORTED, "%s: %s has no f64 arithmetic", call->record->name,
                         context->device.info.name);
    }
    struct kiln_planner planner = {
        .call = call,
        .catalog = &plan->shelf->bundle->catalog,
        .target = plan->shelf->target,
        .compute_units = kiln_max(context->device.info.compute_units, 1),
        .max_elements = (int64_t)context->options.max_launch_elements,
        .group_of = group_of,
        .user = plan->shelf,
        .recipe = {.launches = plan->recipe.launches, .capacity = plan->recipe.capacity},
    };
    const kiln_status status = kiln_plan_call(&planner);
    plan->recipe = planner.recipe;
    if (status == KILN_MISSING_KERNEL) {
        kiln_set_error(
            "%s has no kernel for this use of %s on %s; add to that device's manifest: %s }",
            plan->shelf->bundle->name, call->record->name, context->device.info.name,
            call->signature->declaration);
    }
    return status;
}

// A program that is baked as it loads may get a smaller work-group than was planned for.
static kiln_status load_programs(kiln_plan *plan, bool *as_planned)
{
    *as_planned = true;
    for (size_t at = 0; at < plan->recipe.count; at++) {
        const struct kiln_launch *launch = &plan->recipe.launches[at];
        cl_program program = NULL;
        KILN_TRY(kiln_shelf_program(plan->context, plan->shelf, launch->kernel->program, &program));
        *as_planned =
            *as_planned && launch->group == group_of(plan->shelf, launch->kernel->program);
    }
    return KILN_OK;
}

static kiln_status create_kernels(kiln_plan *plan)
{
    const struct kiln_shelf *shelf = plan->shelf;
    const struct kiln_catalog *catalog = &shelf->bundle->catalog;
    for (size_t at = 0; at < plan->recipe.count; at++) {
        const struct kiln_kernel *record = plan->recipe.launches[at].kernel;
        struct kiln_bound_kernel *slot = kiln_plan_slot(plan, record);
        if (!slot->record) {
            cl_int code = CL_SUCCESS;
            slot->record = record;
            slot->handle =
                CL(CreateKernel)(shelf->programs[record->program].handle, record->name, &code);
            KILN_TRY(kiln_cl_status(code, "clCreateKernel"));
            atomic_store(&shelf->used_kernels[record - catalog->kernels], true);
        }
    }
    atomic_store(&shelf->used_signatures[plan->call.signature - catalog->signatures], true);
    return KILN_OK;
}

static kiln_status resolve_on_shelf(kiln_plan *plan)
{
    return kiln_call_resolve(&plan->call, plan->shelf->bundle);
}

static kiln_status plan_on_shelf(kiln_plan *plan)
{
    KILN_TRY(resolve_on_shelf(plan));
    for (bool as_planned = false; !as_planned;) {
        KILN_TRY(plan_launches(plan));
        KILN_TRY(load_programs(plan, &as_planned));
    }
    return create_kernels(plan);
}

// Takes the first bundle that serves the call. One that only lists the op may not refuse it, since
// a later one may hold a user's op of that name.
static kiln_status try_each_shelf(kiln_plan *plan, kiln_status (*attempt)(kiln_plan *plan))
{
    const kiln_context *context = plan->context;
    if (context->shelf_count == 0) {
        return KILN_FAIL(KILN_MISSING_KERNEL, "the context has no bundle, so it cannot run %s",
                         plan->call.op.name);
    }
    const struct kiln_shelf *nearest = context->shelves;
    int most_known = 0;
    for (size_t at = 0; at < context->shelf_count; at++) {
        plan->shelf = &context->shelves[at];
        const struct kiln_catalog *catalog = &plan->shelf->bundle->catalog;
        const struct kiln_op_record *op = kiln_catalog_op_in_any_case(catalog, plan->call.op.name);
        const bool has_kernels = op && kiln_catalog_has_kernels(catalog, op);
        const kiln_status status = has_kernels ? attempt(plan) : KILN_MISSING_KERNEL;
        if (status != KILN_MISSING_KERNEL) {
            return status;
        }
        const int known = (op != NULL) + has_kernels;
        nearest = known > most_known ? plan->shelf : nearest;
        most_known = known > most_known ? known : most_known;
    }
    // The bundle that knows the op best gives the most useful message.
    plan->shelf = nearest;
    return attempt(plan);
}

kiln_status kiln_context_infer(const kiln_context *context, const kiln_op *op,
                               const kiln_desc *const *inputs, size_t input_count,
                               kiln_desc *output, size_t output_size)
{
    kiln_plan plan = {.context = (kiln_context *)context};
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_call_read(&plan.call, op, inputs, input_count, NULL));
    KILN_TRY(try_each_shelf(&plan, resolve_on_shelf));
    return kiln_desc_give(&plan.call.operands[0].desc, output, output_size);
}

kiln_status kiln_plan_create(kiln_context *context, const kiln_op *op,
                             const kiln_desc *const *inputs, size_t input_count,
                             const kiln_desc *output, kiln_plan **plan)
{
    KILN_BEGIN_CREATE(plan);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_pointer(output, "the output's descriptor"));
    kiln_plan *made = kiln_object_new(KILN_KIND_PLAN, sizeof *made);
    if (!made) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    made->context = context;
    kiln_status status = kiln_call_read(&made->call, op, inputs, input_count, output);
    if (status == KILN_OK) {
        status = try_each_shelf(made, plan_on_shelf);
    }
    if (status != KILN_OK) {
        kiln_plan_destroy(made);
        return status;
    }
    *plan = made;
    return KILN_OK;
}

kiln_status kiln_plan_set_param(kiln_plan *plan, const char *name, kiln_scalar value)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    struct kiln_call *call = &plan->call;
    KILN_TRY(kiln_param_set(&plan->shelf->bundle->catalog, call->signature,
                            (kiln_param){name, value}, call->params, &call->unset_params));
    for (struct kiln_bound_kernel *slot = plan->kernels; slot->record; slot++) {
        slot->launch = NULL;
    }
    return KILN_OK;
}

kiln_status kiln_plan_destroy(kiln_plan *plan)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    for (const struct kiln_bound_kernel *slot = plan->kernels; slot->handle; slot++) {
        CL(ReleaseKernel)(slot->handle);
    }
    free(plan->recipe.launches);
    kiln_context_release(plan->context);
    kiln_object_free(plan);
    return KILN_OK;
}

kiln_status kiln_plan_get_info(const kiln_plan *plan, kiln_plan_info *info, size_t info_size)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    const struct kiln_recipe *recipe = &plan->recipe;
    kiln_plan_info own = {"", "", "", recipe->count, recipe->scratch_bytes};
    if (recipe->count > 0) {
        const struct kiln_launch *last = &recipe->launches[recipe->count - 1];
        own.kernel = recipe->launches[0].kernel->name;
        own.strategy = recipe->launches[0].kernel->strategy;
        own.finish_kernel = last->finishes ? last->kernel->name : "";
    }
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_plan_info, scratch_bytes));
}

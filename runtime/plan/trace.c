// Times each launch of one run.
#include "plan/trace.h"

#include "base/array.h"
#include "engines/table.h"

#include <stdlib.h>

void kiln_explain_launch(const struct kiln_recipe *recipe, const struct kiln_launch *launch,
                         char reason[KILN_MAX_REASON])
{
    struct kiln_text *text = &(struct kiln_text){reason, KILN_MAX_REASON, 0};
    const struct kiln_op_rules *rules = recipe->nodes[launch->node].rules;
    const struct kiln_strategy *strategy = kiln_strategy_of(launch->kernel);
    if (!strategy->always || strategy->finishes || rules->strategies[0]->always) {
        return;
    }
    if (launch->lacked) {
        kiln_text_add(text, "%s would fit, but the bundle lacks it; name it in `strategies`",
                      launch->lacked->name);
    } else if (!launch->is_fallback) {
        kiln_text_add(text, "it takes the elements that do not fill a vector");
    } else {
        kiln_text_add(text, "no fast strategy fits");
        for (const struct kiln_strategy *const *row = rules->strategies; !(*row)->always; row++) {
            if ((*row)->needs) {
                kiln_text_add(text, "; %s needs %s", (*row)->name, (*row)->needs);
            }
        }
    }
}

static double work_of(const struct kiln_launch *launch)
{
    return launch->finishes
               ? 0
               : (double)launch->grid[0] * (double)launch->grid[1] * launch->kernel->lanes;
}

// A node's launches share its bytes and flops by the size of their grids. A second pass writes the
// output.
static void share_work(const struct kiln_recipe *recipe, kiln_launch_info *infos)
{
    for (size_t first = 0, end = 0; first < recipe->launch_count; first = end) {
        const uint32_t number = recipe->launches[first].node;
        const struct kiln_recipe_node *node = &recipe->nodes[number];
        uint64_t finishers = 0;
        double work = 0;
        for (; end < recipe->launch_count && recipe->launches[end].node == number; end++) {
            finishers += recipe->launches[end].finishes;
            work += work_of(&recipe->launches[end]);
        }
        const uint64_t bytes = node->read_bytes + (finishers ? 0 : node->written_bytes);
        for (size_t at = first; at < end; at++) {
            const struct kiln_launch *launch = &recipe->launches[at];
            infos[at].bytes = finishers && launch->finishes
                                  ? node->written_bytes / finishers
                                  : (uint64_t)((double)bytes * (work_of(launch) / work));
            infos[at].flops = node->flops * (work_of(launch) / work);
        }
    }
}

// The trace gets a copy of the reason.
static kiln_status add_entry(kiln_trace *trace, kiln_launch_info info)
{
    KILN_TRY(kiln_check_launch_count(trace->launch_count + 1));
    char *reason = strdup(info.reason);
    info.reason = reason;
    if (!reason ||
        kiln_array_append(&trace->launches, &trace->launch_count, &info, sizeof info) != KILN_OK) {
        free(reason);
        return KILN_NO_MEMORY();
    }
    return KILN_OK;
}

static kiln_status add_launch(kiln_trace *trace, const struct kiln_recipe *recipe, size_t at,
                              cl_event event)
{
    const struct kiln_launch *launch = &recipe->launches[at];
    const struct kiln_recipe_node *node = &recipe->nodes[launch->node];
    char reason[KILN_MAX_REASON] = "";
    cl_ulong start = 0;
    cl_ulong end = 0;
    KILN_TRY(CL_CHECKED(GetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start,
                        &start, NULL));
    KILN_TRY(
        CL_CHECKED(GetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    kiln_explain_launch(recipe, launch, reason);
    trace->origin = trace->launch_count == trace->wait_count ? start : trace->origin;
    return add_entry(trace,
                     (kiln_launch_info){.node = node->label,
                                        .origin = node->origin,
                                        .kernel = launch->kernel->name,
                                        .strategy = launch->kernel->strategy,
                                        .reason = reason,
                                        .start = (double)(int64_t)(start - trace->origin) * 1e-9,
                                        .seconds = (double)(int64_t)(end - start) * 1e-9});
}

kiln_status kiln_trace_add_wait(kiln_trace *trace, const char *label)
{
    kiln_launch_info wait = {
        .node = label, .origin = "", .kernel = "", .strategy = "wait", .reason = ""};
    if (trace->launch_count > 0) {
        const kiln_launch_info *last = &trace->launches[trace->launch_count - 1];
        wait.start = last->start + last->seconds;
    }
    trace->wait_count++;
    return add_entry(trace, wait);
}

static kiln_status read_events(const struct kiln_recipe *recipe, const cl_event *events,
                               kiln_trace *trace)
{
    const size_t first = trace->launch_count;
    for (size_t at = 0; at < recipe->launch_count; at++) {
        KILN_TRY(add_launch(trace, recipe, at, events[at]));
    }
    if (recipe->launch_count > 0) {
        share_work(recipe, trace->launches + first);
    }
    return KILN_OK;
}

// Profiling costs time on some drivers, so the application's queues do not have it.
static kiln_status record(kiln_plan *plan, kiln_queue *queue,
                          const struct kiln_run_tensors *tensors, cl_event *events,
                          kiln_trace *trace)
{
    cl_int code = CL_SUCCESS;
    cl_command_queue timed = CL(CreateCommandQueue)(plan->context->handle, plan->context->device.id,
                                                    CL_QUEUE_PROFILING_ENABLE, &code);
    KILN_TRY(kiln_cl_status(code, "clCreateCommandQueue"));
    kiln_status status = kiln_plan_enqueue(plan, queue, tensors, timed, events);
    status = status == KILN_OK ? kiln_queue_finish(queue) : status; // For bad data.
    status = status == KILN_OK ? read_events(&plan->recipe, events, trace) : status;
    for (size_t at = 0; at < plan->recipe.launch_count && events[at]; at++) {
        CL(ReleaseEvent)(events[at]);
    }
    CL(ReleaseCommandQueue)(timed);
    return status;
}

kiln_status kiln_trace_add_run(kiln_trace *trace, kiln_plan *plan, kiln_queue *queue,
                               const struct kiln_run_tensors *tensors)
{
    cl_event *events = calloc(plan->recipe.launch_count + 1, sizeof(cl_event));
    const kiln_status status =
        events ? record(plan, queue, tensors, events, trace) : KILN_NO_MEMORY();
    free(events);
    return status;
}

kiln_status kiln_trace_create(const kiln_plan *plan, kiln_trace **trace)
{
    *trace = kiln_object_new(KILN_KIND_TRACE, sizeof **trace);
    if (!*trace) {
        return KILN_NO_MEMORY();
    }
    (*trace)->bundle = plan->loaded->bundle;
    (*trace)->name = plan->recipe.name;
    kiln_retain((*trace)->bundle);
    return KILN_OK;
}

kiln_status kiln_plan_trace(kiln_plan *plan, kiln_queue *queue, kiln_tensor *const *inputs,
                            size_t input_count, kiln_tensor *const *outputs, size_t output_count,
                            kiln_trace **trace)
{
    const struct kiln_run_tensors tensors = {inputs, input_count, outputs, output_count};
    kiln_trace *made = NULL;
    KILN_BEGIN_CREATE(trace);
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    KILN_TRY(kiln_trace_create(plan, &made));
    const kiln_status status = kiln_trace_add_run(made, plan, queue, &tensors);
    if (status != KILN_OK) {
        kiln_trace_destroy(made);
        return status;
    }
    *trace = made;
    return KILN_OK;
}

kiln_status kiln_trace_get_count(const kiln_trace *trace, size_t *launch_count)
{
    KILN_TRY(kiln_check_handle(trace, KILN_KIND_TRACE));
    KILN_TRY(kiln_check_pointer(launch_count, "the result pointer"));
    *launch_count = trace->launch_count;
    return KILN_OK;
}

kiln_status kiln_trace_get_launch(const kiln_trace *trace, size_t index, kiln_launch_info *info,
                                  size_t info_size)
{
    KILN_TRY(kiln_check_handle(trace, KILN_KIND_TRACE));
    KILN_TRY(kiln_check_index(index, trace->launch_count, "launch"));
    return kiln_write_struct(info, info_size, &trace->launches[index], sizeof *info,
                             KILN_SIZE_THROUGH(kiln_launch_info, flops));
}

kiln_status kiln_trace_destroy(kiln_trace *trace)
{
    KILN_TRY(kiln_check_handle(trace, KILN_KIND_TRACE));
    while (trace->launches && trace->launch_count > 0) {
        free((char *)trace->launches[--trace->launch_count].reason);
    }
    free(trace->launches);
    kiln_bundle_destroy(trace->bundle);
    kiln_object_free(trace);
    return KILN_OK;
}

// Runs a plan. Once a queue has its scratch, nothing here allocates.
#include "plan/plan.h"

// A buffer, and where in it a tensor's first element is.
struct place {
    cl_mem buffer;
    uint64_t serial;
    int64_t origin;
};

static bool matches_plan(const struct kiln_call *call, const struct kiln_geometry *planned,
                         const struct kiln_geometry *given)
{
    const kiln_desc *a = &planned->desc;
    const kiln_desc *b = &given->desc;
    if (a->type != b->type || !kiln_geometry_same_places(planned, given)) {
        return false;
    }
    if (call->record->engine == KILN_ENGINE_FILL_BORDER) {
        const size_t bytes = (size_t)a->rank * sizeof(int64_t);
        return memcmp(a->pad_before, b->pad_before, bytes) == 0 &&
               memcmp(a->pad_after, b->pad_after, bytes) == 0 &&
               memcmp(planned->layout.strides, given->layout.strides, bytes) == 0;
    }
    return !kiln_type_is_quantised(a->type) ||
           (a->step == b->step && a->zero_point == b->zero_point);
}

static kiln_status check_operand(const kiln_plan *plan, const kiln_queue *queue,
                                 const kiln_tensor *tensor, size_t number)
{
    const struct kiln_geometry *planned = &plan->call.operands[number];
    KILN_TRY(kiln_tensor_check_usable(tensor, queue, number == 0 ? KILN_WRITE : KILN_READ));
    const struct kiln_geometry *given = &tensor->geometry;
    if (matches_plan(&plan->call, planned, given)) {
        return KILN_OK;
    }
    return KILN_INVALID("%s: %s is %s %s with strides %s, but the plan is for %s %s with strides "
                        "%s, and for one padding and quantisation",
                        plan->call.record->name, number == 0 ? "the output" : "an input",
                        kiln_type_name(given->desc.type), KILN_SHAPE(given->desc),
                        kiln_spell_list(given->layout.strides, given->desc.rank).text,
                        kiln_type_name(planned->desc.type), KILN_SHAPE(planned->desc),
                        kiln_spell_list(planned->layout.strides, planned->desc.rank).text);
}

static kiln_status check_overlap(const struct kiln_call *call, const kiln_tensor *input,
                                 const kiln_tensor *output)
{
    if (input->memory->space != output->memory->space) {
        return KILN_OK;
    }
    const uint32_t engine = call->record->engine;
    const bool in_place = (engine == KILN_ENGINE_MAP || engine == KILN_ENGINE_SOFTMAX ||
                           engine == KILN_ENGINE_COPY) &&
                          input->memory->handle == output->memory->handle &&
                          kiln_tensor_origin(input) == kiln_tensor_origin(output) &&
                          kiln_geometry_same_places(&input->geometry, &output->geometry);
    if (in_place || !kiln_tensors_overlap(input, output)) {
        return KILN_OK;
    }
    return KILN_INVALID("%s: the output overlaps an input; only an elementwise op may write to "
                        "exactly the tensor that it reads",
                        call->record->name);
}

static kiln_status set_params(const kiln_plan *plan, cl_kernel kernel, cl_uint first)
{
    const struct kiln_call *call = &plan->call;
    if (call->record->engine == KILN_ENGINE_FILL) {
        return CL_CHECKED(SetKernelArg, kernel, first, (size_t)call->operands[0].element_size,
                          &call->value);
    }
    for (cl_uint at = 0; at < call->signature->param_count; at++) {
        const uint32_t type =
            plan->shelf->bundle->catalog.params[call->signature->first_param + at].type;
        KILN_TRY(CL_CHECKED(SetKernelArg, kernel, first + at, kiln_type_size((kiln_type)type),
                            &call->params[at]));
    }
    return KILN_OK;
}

static kiln_status enqueue(kiln_plan *plan, const struct kiln_launch *launch,
                           const struct place *places, cl_command_queue queue)
{
    struct kiln_bound_kernel *bound = kiln_plan_slot(plan, launch->kernel);
    const bool known = bound->launch == launch;
    bound->launch = NULL;
    if (!known) {
        KILN_TRY(CL_CHECKED(SetKernelArg, bound->handle, 0, launch->job_size, &launch->job));
        KILN_TRY(launch->finishes
                     ? KILN_OK
                     : set_params(plan, bound->handle, 1 + 2 * (cl_uint)launch->operand_count));
    }
    for (cl_uint at = 0; at < (cl_uint)launch->operand_count; at++) {
        const struct place *place = &places[launch->tensors[at]];
        if (!known || bound->serials[at] != place->serial) {
            KILN_TRY(CL_CHECKED(SetKernelArg, bound->handle, 1 + 2 * at, sizeof(cl_mem),
                                &place->buffer));
            bound->serials[at] = place->serial;
        }
        if (!known || bound->origins[at] != place->origin) {
            kiln_operand operand = launch->operands[at];
            operand.base += place->origin;
            KILN_TRY(CL_CHECKED(SetKernelArg, bound->handle, 2 + 2 * at, sizeof operand, &operand));
            bound->origins[at] = place->origin;
        }
    }
    bound->launch = launch;
    const size_t group[] = {launch->group, 1};
    return CL_CHECKED(EnqueueNDRangeKernel, queue, bound->handle, 2, NULL, launch->grid, group, 0,
                      NULL, NULL);
}

static kiln_status enqueue_all(kiln_plan *plan, const struct place *places, cl_command_queue queue)
{
    for (size_t at = 0; at < plan->recipe.count; at++) {
        KILN_TRY(enqueue(plan, &plan->recipe.launches[at], places, queue));
    }
    return KILN_OK;
}

static kiln_status check_request(const kiln_plan *plan, const kiln_queue *queue,
                                 kiln_tensor *const *inputs, size_t input_count)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    const struct kiln_call *call = &plan->call;
    if (queue->context != plan->context) {
        return KILN_INVALID("the plan and the queue belong to different contexts");
    }
    if (input_count != call->input_count) {
        return KILN_INVALID("%s: %zu inputs were given, but the plan has %zu", call->record->name,
                            input_count, call->input_count);
    }
    if (call->unset_params) {
        const uint32_t at =
            call->signature->first_param + (uint32_t)__builtin_ctz(call->unset_params);
        return KILN_INVALID("%s: the parameter \"%s\" has no default, and was not set",
                            call->record->name, plan->shelf->bundle->catalog.params[at].name);
    }
    return input_count ? kiln_check_pointer(inputs, "the list of inputs") : KILN_OK;
}

kiln_status kiln_plan_run(kiln_plan *plan, kiln_queue *queue, kiln_tensor *const *inputs,
                          size_t input_count, kiln_tensor *output)
{
    struct place places[KILN_SCRATCH + 1] = {{0}};
    KILN_TRY(check_request(plan, queue, inputs, input_count));
    for (size_t at = 0; at <= input_count; at++) {
        const kiln_tensor *tensor = at == 0 ? output : inputs[at - 1];
        KILN_TRY(check_operand(plan, queue, tensor, at));
        KILN_TRY(at == 0 ? KILN_OK : check_overlap(&plan->call, tensor, output));
        places[at] = (struct place){tensor->memory->handle, tensor->memory->serial,
                                    kiln_tensor_origin(tensor) / tensor->geometry.element_size};
    }
    if (plan->recipe.scratch_bytes == 0) {
        return enqueue_all(plan, places, queue->handle);
    }
    pthread_mutex_lock(&queue->scratch_lock);
    kiln_status status = kiln_queue_reserve(queue, plan->recipe.scratch_bytes);
    if (status == KILN_OK) {
        places[KILN_SCRATCH] = (struct place){queue->scratch, queue->scratch_serial, 0};
        status = enqueue_all(plan, places, queue->handle);
    }
    pthread_mutex_unlock(&queue->scratch_lock);
    return status;
}

// Runs a plan's recipe. Once a queue has its arena, nothing here allocates.
#include "plan/plan.h"

static struct kiln_place own_place(const kiln_plan *plan, const kiln_queue *queue,
                                   const struct kiln_buffer *buffer)
{
    const struct kiln_faults *faults = &queue->faults;
    const int64_t element_size = buffer->geometry.element_size;
    switch (buffer->role) {
    case KILN_BUFFER_CONSTANT: {
        const struct kiln_constant *constant = &plan->constants[buffer->node];
        return (struct kiln_place){constant->buffer, constant->serial,
                                   (int64_t)constant->offset / element_size};
    }
    case KILN_BUFFER_FAULT:
        return (struct kiln_place){faults->ring, faults->serial,
                                   (int64_t)faults->slot * buffer->geometry.count};
    default:
        return (struct kiln_place){queue->arena, queue->arena_serial,
                                   (int64_t)buffer->offset / element_size};
    }
}

static void place_own_buffers(kiln_plan *plan, const kiln_queue *queue)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    for (size_t at = recipe->output_count + recipe->input_count; at < recipe->buffer_count; at++) {
        plan->places[at] = own_place(plan, queue, &recipe->buffers[at]);
    }
}

// Any run after one that may meet bad data could have read its results.
static void mark_outputs(const kiln_plan *plan, kiln_queue *queue,
                         const struct kiln_run_tensors *tensors)
{
    struct kiln_faults *faults = &queue->faults;
    faults->is_used = faults->is_used || plan->recipe.reports_faults;
    for (size_t at = 0; at < tensors->output_count; at++) {
        kiln_tensor_set_report(tensors->outputs[at], faults->is_used ? faults->open : NULL);
    }
}

static kiln_status set_params(const struct kiln_recipe *recipe, const struct kiln_launch *launch,
                              struct kiln_binding *bound, bool known)
{
    for (size_t at = 0; at < launch->param_count; at++) {
        const struct kiln_param_value *param = &recipe->params[launch->first_param + at];
        if (!known || bound->params[at] != param->bits) {
            KILN_TRY(CL_CHECKED(SetKernelArg, bound->handle,
                                (cl_uint)(1 + 2 * (size_t)launch->operand_count + at),
                                kiln_type_size(param->type), &param->bits));
            bound->params[at] = param->bits;
        }
    }
    return KILN_OK;
}

static kiln_status enqueue(kiln_plan *plan, size_t number, cl_command_queue queue, cl_event *event)
{
    const struct kiln_launch *launch = &plan->recipe.launches[number];
    struct kiln_binding *bound = &plan->bindings[plan->binding_of[number]];
    const bool known = bound->launch == launch;
    bound->launch = NULL;
    KILN_TRY(known ? KILN_OK
                   : CL_CHECKED(SetKernelArg, bound->handle, 0, launch->job_size, launch->job));
    KILN_TRY(set_params(&plan->recipe, launch, bound, known));
    for (cl_uint at = 0; at < (cl_uint)launch->operand_count; at++) {
        const struct kiln_place *place = &plan->places[launch->buffers[at]];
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
                      NULL, event);
}

static kiln_status show(const kiln_plan *plan, const kiln_queue *queue, size_t queued)
{
    const struct kiln_observer *observer = &plan->context->observer;
    return observer->look ? observer->look(observer->user, plan, queue, queued) : KILN_OK;
}

static kiln_status enqueue_all(kiln_plan *plan, kiln_queue *queue)
{
    kiln_context *context = queue->context;
    const size_t count = plan->recipe.launch_count;
    for (size_t at = 0; at < count; at++) {
        const bool is_watched = kiln_launch_is_watched(&context->device, at + 1 == count);
        cl_event event = NULL;
        KILN_TRY(show(plan, queue, at));
        KILN_TRY(enqueue(plan, at, queue->handle, is_watched ? &event : NULL));
        KILN_TRY(is_watched ? kiln_launches_watch(&context->launches, event) : KILN_OK);
        if (++queue->unflushed == context->options.flush_every) {
            queue->unflushed = 0;
            KILN_TRY(CL_CHECKED(Flush, queue->handle));
        }
    }
    return show(plan, queue, count);
}

static kiln_status check_queue(const kiln_plan *plan, const kiln_queue *queue)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    return queue->context == plan->context
               ? KILN_OK
               : KILN_INVALID("the plan and the queue belong to different contexts");
}

static kiln_status check_list(const struct kiln_recipe *recipe, const char *what,
                              kiln_tensor *const *list, size_t given, size_t planned)
{
    if (given != planned) {
        return KILN_INVALID("%s: %zu %s were given, but the plan has %zu", recipe->name, given,
                            what, planned);
    }
    return given && !list ? KILN_INVALID("the list of %s is null", what) : KILN_OK;
}

static kiln_status check_request(const kiln_plan *plan, const struct kiln_run_tensors *given)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    KILN_TRY(check_list(recipe, "inputs", given->inputs, given->input_count, recipe->input_count));
    KILN_TRY(
        check_list(recipe, "outputs", given->outputs, given->output_count, recipe->output_count));
    for (size_t at = 0; at < recipe->param_count; at++) {
        if (!recipe->params[at].is_set) {
            return KILN_INVALID("%s: the parameter \"%s\" has no default, and was not set",
                                recipe->name, recipe->params[at].name);
        }
    }
    return KILN_OK;
}

static kiln_status reserve(const kiln_plan *plan, kiln_queue *queue)
{
    KILN_TRY(kiln_queue_reserve(queue, plan->recipe.arena_bytes));
    return plan->recipe.reports_faults ? kiln_faults_reserve(queue) : KILN_OK;
}

kiln_status kiln_plan_reserve(const kiln_plan *plan, kiln_queue *queue)
{
    KILN_TRY(check_queue(plan, queue));
    pthread_mutex_lock(&queue->arena_lock);
    const kiln_status status = reserve(plan, queue);
    pthread_mutex_unlock(&queue->arena_lock);
    return status;
}

// The two queues take turns at the arena.
static kiln_status enqueue_timed(kiln_plan *plan, const kiln_queue *queue, cl_command_queue timed,
                                 cl_event *events)
{
    KILN_TRY(CL_CHECKED(Finish, queue->handle));
    kiln_status status = KILN_OK;
    for (size_t at = 0; status == KILN_OK && at < plan->recipe.launch_count; at++) {
        status = enqueue(plan, at, timed, &events[at]);
    }
    const cl_int code = CL(Finish)(timed);
    return status == KILN_OK ? kiln_cl_status(code, "clFinish") : status;
}

kiln_status kiln_plan_enqueue(kiln_plan *plan, kiln_queue *queue,
                              const struct kiln_run_tensors *tensors, cl_command_queue timed,
                              cl_event *events)
{
    KILN_TRY(check_queue(plan, queue));
    KILN_TRY(check_request(plan, tensors));
    KILN_TRY(kiln_plan_place_tensors(plan, queue, tensors));
    // A trace repeats the last run.
    if (!timed) {
        kiln_params_draw(plan->recipe.params, plan->recipe.param_count, plan->draws);
        plan->draws.runs++;
    }
    pthread_mutex_lock(&queue->arena_lock);
    kiln_status status = reserve(plan, queue);
    if (status == KILN_OK) {
        place_own_buffers(plan, queue);
        mark_outputs(plan, queue, tensors);
        status = timed ? enqueue_timed(plan, queue, timed, events) : enqueue_all(plan, queue);
    }
    pthread_mutex_unlock(&queue->arena_lock);
    return status;
}

kiln_status kiln_plan_run_multi(kiln_plan *plan, kiln_queue *queue, kiln_tensor *const *inputs,
                                size_t input_count, kiln_tensor *const *outputs,
                                size_t output_count)
{
    const struct kiln_run_tensors tensors = {inputs, input_count, outputs, output_count};
    return kiln_plan_enqueue(plan, queue, &tensors, NULL, NULL);
}

kiln_status kiln_plan_run(kiln_plan *plan, kiln_queue *queue, kiln_tensor *const *inputs,
                          size_t input_count, kiln_tensor *output)
{
    return kiln_plan_run_multi(plan, queue, inputs, input_count, &output, 1);
}

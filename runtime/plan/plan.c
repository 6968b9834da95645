// Creates plans: finds the bundle that serves a call, makes its recipe, and loads its kernels.
#include "plan/plan.h"

#include "base/array.h"
#include "context/resolve.h"

#include <stdlib.h>

// Each launch has a kernel object of its own, so that its arguments are set once. Only a job that
// was cut into very many boxes has more launches than this, and those take turns.
enum { OWN_BINDINGS = 1024 };

// A program that is baked as it loads may get a smaller work-group than was planned for, or be left
// out.
static kiln_status load_programs(kiln_plan *plan, const struct kiln_loaded_bundle *loaded,
                                 bool *as_planned)
{
    *as_planned = true;
    for (size_t at = 0; at < plan->recipe.launch_count; at++) {
        const struct kiln_launch *launch = &plan->recipe.launches[at];
        const uint32_t number = launch->kernel->program;
        cl_program program = NULL;
        KILN_TRY(kiln_loaded_program(plan->context, loaded, number, &program));
        *as_planned = *as_planned && launch->group == atomic_load(&loaded->groups[number]);
    }
    return KILN_OK;
}

static kiln_status bind_launch(kiln_plan *plan, const struct kiln_loaded_bundle *loaded,
                               size_t launch)
{
    const struct kiln_kernel *record = plan->recipe.launches[launch].kernel;
    for (size_t at = plan->binding_count; launch >= OWN_BINDINGS && at-- > 0;) {
        if (plan->bindings[at].record == record) {
            plan->binding_of[launch] = (uint32_t)at;
            return KILN_OK;
        }
    }
    struct kiln_binding binding = {.record = record};
    KILN_TRY(kiln_loaded_take_kernel(plan->context, loaded, record, &binding.handle));
    plan->binding_of[launch] = (uint32_t)plan->binding_count;
    if (kiln_array_append(&plan->bindings, &plan->binding_count, &binding, sizeof binding) !=
        KILN_OK) {
        CL(ReleaseKernel)(binding.handle);
        return KILN_NO_MEMORY();
    }
    atomic_store(&loaded->used_kernels[record - loaded->bundle->catalog.kernels], true);
    return KILN_OK;
}

// Makes the recipe of the request's pipeline, or else of its checked call.
static kiln_status write_recipe(kiln_plan *plan, const struct kiln_request *request,
                                const struct kiln_pipeline_record *pipeline,
                                const struct kiln_call *call)
{
    struct kiln_planner planner = kiln_loaded_planner(plan->context, plan->loaded, call);
    planner.recipe = &plan->recipe;
    kiln_recipe_free(&plan->recipe);
    if (!pipeline) {
        return kiln_plan_call(&planner);
    }
    struct kiln_pipeline_call whole;
    kiln_status status = kiln_pipeline_infer(&whole, plan->loaded->bundle, pipeline, request);
    if (status == KILN_OK) {
        status = kiln_pipeline_plan(&whole, request->outputs, request->output_count, &planner);
    }
    kiln_pipeline_call_free(&whole);
    return status;
}

static kiln_status load_recipe(kiln_plan *plan, const struct kiln_request *request,
                               const struct kiln_pipeline_record *pipeline,
                               const struct kiln_call *call)
{
    for (bool as_planned = false; !as_planned;) {
        KILN_TRY(write_recipe(plan, request, pipeline, call));
        KILN_TRY(load_programs(plan, plan->loaded, &as_planned));
    }
    plan->binding_of = calloc(plan->recipe.launch_count + 1, sizeof *plan->binding_of);
    plan->places = calloc(plan->recipe.buffer_count + 1, sizeof *plan->places);
    plan->spans =
        calloc(plan->recipe.input_count + plan->recipe.output_count + 1, sizeof *plan->spans);
    if (!plan->binding_of || !plan->places || !plan->spans) {
        return KILN_NO_MEMORY();
    }
    for (size_t at = 0; at < plan->recipe.launch_count; at++) {
        KILN_TRY(bind_launch(plan, plan->loaded, at));
    }
    return KILN_OK;
}

static kiln_status prepare_op(kiln_plan *plan, const struct kiln_request *request)
{
    struct kiln_call call;
    KILN_TRY(kiln_call_from(&call, request));
    KILN_TRY(kiln_context_resolve(plan->context, &call, &plan->loaded));
    KILN_TRY(load_recipe(plan, request, NULL, &call));
    const struct kiln_loaded_bundle *loaded = plan->loaded;
    atomic_store(&loaded->used_signatures[call.signature - loaded->bundle->catalog.signatures],
                 true);
    return KILN_OK;
}

static bool has_one_queue(kiln_context *context)
{
    pthread_mutex_lock(&context->queues_lock);
    const bool has_one = context->queues == context->default_queue;
    pthread_mutex_unlock(&context->queues_lock);
    return has_one;
}

static kiln_status prepare_pipeline(kiln_plan *plan, const struct kiln_request *request,
                                    const struct kiln_pipeline_record *pipeline)
{
    const struct kiln_loaded_bundle *loaded = plan->loaded;
    KILN_TRY(load_recipe(plan, request, pipeline, NULL));
    pipeline = plan->recipe.pipeline;
    if (plan->recipe.has_constants) {
        KILN_TRY(kiln_loaded_weights(plan->context, loaded, pipeline, &plan->constants));
    }
    atomic_store(&loaded->used_pipelines[pipeline - loaded->bundle->catalog.pipelines], true);
    return has_one_queue(plan->context) ? kiln_plan_reserve(plan, plan->context->default_queue)
                                        : KILN_OK;
}

// A run that is under way stays with its own form of the pipeline.
static kiln_status prepare_segment(kiln_plan *plan, const struct kiln_request *request)
{
    const struct kiln_pipeline_record *own = request->progress->pipeline;
    const kiln_context *context = plan->context;
    kiln_status status = KILN_MISSING_KERNEL;
    for (size_t at = 0; at < context->bundle_count && status == KILN_MISSING_KERNEL; at++) {
        const struct kiln_catalog *catalog = &context->bundles[at].bundle->catalog;
        const uintptr_t place = ((uintptr_t)own - (uintptr_t)catalog->pipelines) / sizeof *own;
        if (place < catalog->count[KILN_PIPELINES]) {
            plan->loaded = &context->bundles[at];
            status = prepare_pipeline(plan, request, own);
        }
    }
    return status;
}

// A bundle's binaries may lack a pipeline that its source has.
static kiln_status prepare(kiln_plan *plan, const struct kiln_request *request)
{
    const struct kiln_pipeline_record *pipeline = NULL;
    const struct kiln_loaded_bundle *loaded = NULL;
    kiln_status status = KILN_MISSING_KERNEL;
    if (request->progress) {
        return prepare_segment(plan, request);
    }
    while (status == KILN_MISSING_KERNEL &&
           (pipeline = kiln_context_next_pipeline(plan->context, request->op.name,
                                                  request->input_count, &loaded))) {
        plan->loaded = loaded;
        status = prepare_pipeline(plan, request, pipeline);
    }
    return plan->loaded ? status : prepare_op(plan, request);
}

kiln_status kiln_plan_open(kiln_context *context, const struct kiln_request *request,
                           kiln_plan **plan)
{
    kiln_plan *made = kiln_object_new(KILN_KIND_PLAN, sizeof *made);
    if (!made) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    made->context = context;
    made->draws = kiln_draws_make(made);
    const kiln_status status = prepare(made, request);
    if (status != KILN_OK) {
        kiln_plan_destroy(made);
        return status;
    }
    *plan = made;
    return KILN_OK;
}

kiln_status kiln_plan_create_multi(kiln_context *context, const kiln_op *op,
                                   const kiln_desc *const *inputs, size_t input_count,
                                   const kiln_desc *const *outputs, size_t output_count,
                                   kiln_plan **plan)
{
    struct kiln_request request = kiln_request_of(inputs, input_count, outputs, output_count);
    KILN_BEGIN_CREATE(plan);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_pointer(outputs, "the list of outputs"));
    KILN_TRY(kiln_op_read(op, &request.op));
    return kiln_plan_open(context, &request, plan);
}

kiln_status kiln_plan_create(kiln_context *context, const kiln_op *op,
                             const kiln_desc *const *inputs, size_t input_count,
                             const kiln_desc *output, kiln_plan **plan)
{
    return kiln_plan_create_multi(context, op, inputs, input_count, &output, 1, plan);
}

kiln_status kiln_plan_set_param(kiln_plan *plan, const char *name, kiln_scalar value)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    return kiln_params_set(plan->recipe.params, plan->recipe.param_count,
                           (kiln_param){name, value});
}

// Some drivers keep a buffer alive for as long as a kernel object names it.
static void unbind(const kiln_plan *plan, const struct kiln_binding *binding)
{
    for (cl_uint at = 0; at < KILN_MAX_OPERANDS && binding->serials[at] != 0; at++) {
        CL(SetKernelArg)(binding->handle, 1 + 2 * at, sizeof(cl_mem), NULL);
    }
    kiln_loaded_return_kernel(plan->context, plan->loaded, binding->record, binding->handle);
}

kiln_status kiln_plan_destroy(kiln_plan *plan)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    while (plan->binding_count > 0) {
        unbind(plan, &plan->bindings[--plan->binding_count]);
    }
    free(plan->bindings);
    free(plan->binding_of);
    free(plan->places);
    free(plan->spans);
    kiln_recipe_free(&plan->recipe);
    kiln_context_release(plan->context);
    kiln_object_free(plan);
    return KILN_OK;
}

kiln_status kiln_plan_get_info(const kiln_plan *plan, kiln_plan_info *info, size_t info_size)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    const struct kiln_recipe *recipe = &plan->recipe;
    kiln_plan_info own = {"", "", "", recipe->launch_count, recipe->arena_bytes};
    if (recipe->launch_count > 0) {
        const struct kiln_launch *last = &recipe->launches[recipe->launch_count - 1];
        own.kernel = recipe->launches[0].kernel->name;
        own.strategy = recipe->launches[0].kernel->strategy;
        own.finish_kernel = last->finishes ? last->kernel->name : "";
    }
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_plan_info, scratch_bytes));
}

// A recipe's first buffers are its outputs.
kiln_status kiln_plan_get_output(const kiln_plan *plan, size_t index, kiln_desc *desc,
                                 size_t desc_size)
{
    KILN_TRY(kiln_check_handle(plan, KILN_KIND_PLAN));
    KILN_TRY(kiln_check_index(index, plan->recipe.output_count, "output"));
    return kiln_desc_give(&plan->recipe.buffers[index].geometry.desc, desc, desc_size);
}

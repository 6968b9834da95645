#include "faults/application.h"

#include "base/error.h"
#include "faults/wraps.h"

// Long enough to be split, so that the plan needs scratch memory.
enum { LENGTH = 1 << 19, ELEMENT = 3 };

static kiln_desc input_desc(void)
{
    return kiln_desc_make(KILN_U8, 1, (int64_t[]){LENGTH});
}

static kiln_status open_context(struct application *it)
{
    KILN_TRY(it->path ? kiln_bundle_open(it->path, &it->bundle)
                      : kiln_bundle_open_memory(it->bytes, it->size, &it->bundle));
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &it->bundle;
    options.bundle_count = 1;
    options.bake_folder = it->bake_folder;
    options.tag = it->bake_folder ? "matches no binaries" : NULL;
    return kiln_context_create(&options, &it->context);
}

static kiln_status make_plans(struct application *it)
{
    const kiln_desc input = input_desc();
    const kiln_desc output = kiln_desc_make(KILN_U64, 0, NULL);
    kiln_op op = kiln_op_make("sums");
    KILN_TRY(kiln_plan_create_multi(it->context, &op, (const kiln_desc *[]){&input}, 1,
                                    (const kiln_desc *[]){&output, &output}, 2, &it->pipeline));
    op = kiln_op_make("sum");
    op.flags = KILN_ALL_AXES;
    return kiln_plan_create(it->context, &op, (const kiln_desc *[]){&input}, 1, &output, &it->plan);
}

// The input is written through a mirrored view, which cannot be one plain copy.
static kiln_status make_tensors(struct application *it)
{
    static uint8_t elements[LENGTH];
    static uint64_t total;
    const kiln_desc input = input_desc();
    const kiln_desc output = kiln_desc_make(KILN_U64, 0, NULL);
    const kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, &total, sizeof total);
    memset(elements, ELEMENT, sizeof elements);
    total = 0;
    KILN_TRY(kiln_tensor_create(it->context, &input, &it->input));
    KILN_TRY(kiln_tensor_slice(it->input, 0, LENGTH - 1, LENGTH, -1, &it->mirror));
    KILN_TRY(kiln_tensor_write(it->mirror, it->queue, elements, sizeof elements));
    KILN_TRY(kiln_tensor_declare(it->context, &output, &it->output));
    return kiln_tensor_import(it->output, &memory);
}

// It writes the first half's sum over the whole one.
static kiln_status run_pipeline(struct application *it, bool *is_right)
{
    const kiln_desc output = kiln_desc_make(KILN_U64, 0, NULL);
    uint64_t totals[2] = {0};
    KILN_TRY(kiln_tensor_create(it->context, &output, &it->second_output));
    kiln_tensor *const outputs[] = {it->output, it->second_output};
    KILN_TRY(kiln_plan_trace(it->pipeline, it->queue, &it->input, 1, outputs, 2, &it->trace));
    KILN_TRY(kiln_tensor_read(outputs[0], it->queue, &totals[0], sizeof *totals));
    KILN_TRY(kiln_tensor_read(outputs[1], it->queue, &totals[1], sizeof *totals));
    *is_right = totals[0] == (uint64_t)LENGTH / 2 * ELEMENT && totals[1] == 7;
    return KILN_OK;
}

static kiln_status run_runner(struct application *it, bool *is_right)
{
    static uint8_t elements[LENGTH];
    const kiln_desc desc = input_desc();
    kiln_input_info info;
    kiln_output total;
    memset(elements, ELEMENT, sizeof elements);
    const bool had_fault = driver.name;
    KILN_TRY(kiln_context_check_answers(it->context, "sums", NULL));
    it->check_hid_a_fault = driver.name && !had_fault;
    KILN_TRY(kiln_runner_create(it->context, "sums", NULL, &it->runner));
    KILN_TRY(kiln_runner_get_input(it->runner, 0, &info, sizeof info));
    const kiln_input input = kiln_input_host(info.name, &desc, elements);
    KILN_TRY(kiln_runner_run(it->runner, &input, 1));
    KILN_TRY(kiln_runner_read(it->runner, NULL, &total, sizeof total));
    *is_right = total.type == KILN_U64 && total.count == 1 &&
                *(const uint64_t *)total.elements == (uint64_t)LENGTH / 2 * ELEMENT;
    return KILN_OK;
}

kiln_status application_run(struct application *it)
{
    kiln_queue *reader = NULL;
    uint64_t total = 0;
    size_t manifest_length = 0;
    KILN_TRY(it->context ? KILN_OK : open_context(it));
    KILN_TRY(make_plans(it));
    KILN_TRY(kiln_queue_create(it->context, &it->queue));
    KILN_TRY(make_tensors(it));
    KILN_TRY(kiln_plan_run(it->plan, it->queue, &it->input, 1, it->output));
    KILN_TRY(kiln_queue_record(it->queue, &it->event));
    KILN_TRY(kiln_context_get_queue(it->context, &reader));
    KILN_TRY(kiln_queue_wait(reader, it->event));
    KILN_TRY(kiln_tensor_read(it->output, reader, &total, sizeof total));
    KILN_TRY(kiln_event_wait(it->event));
    KILN_TRY(kiln_queue_finish(it->queue));
    bool is_runner_right = false;
    KILN_TRY(run_runner(it, &is_runner_right));
    KILN_TRY(run_pipeline(it, &it->is_right));
    it->is_right = it->is_right && is_runner_right && total == (uint64_t)LENGTH * ELEMENT;
    return kiln_context_get_manifest(it->context, NULL, 0, &manifest_length);
}

#define DESTROY(kind, handle) ((handle) ? kiln_##kind##_destroy(handle) : KILN_OK)

void application_end(struct application *it)
{
    DESTROY(bundle, it->bundle);
    DESTROY(context, it->context);
    DESTROY(plan, it->plan);
    DESTROY(plan, it->pipeline);
    DESTROY(runner, it->runner);
    DESTROY(trace, it->trace);
    DESTROY(tensor, it->second_output);
    DESTROY(queue, it->queue);
    DESTROY(tensor, it->input);
    DESTROY(tensor, it->mirror);
    DESTROY(tensor, it->output);
    DESTROY(event, it->event);
}

#include "runner/segments.h"

#include "plan/trace.h"

#include <inttypes.h>
#include <stdlib.h>

// Models write 2^63 - 1 for "no limit". Any size past this means that, and sums of such still fit.
#define LARGEST_READ (INT64_C(1) << 52)

static kiln_status allocate(struct kiln_segments *it)
{
    const uint32_t *ports = it->pipeline.port_count;
    const size_t values = (size_t)kiln_value_count(&it->pipeline) + 1;
    it->sizes = calloc(ports[KILN_PORT_SIZE] + 1, sizeof *it->sizes);
    it->params = calloc(ports[KILN_PORT_PARAM] + 1, sizeof *it->params);
    it->progress.held = calloc(values, sizeof *it->progress.held);
    it->progress.reads =
        calloc((size_t)it->pipeline.record->count[KILN_PART_SIZES] + 1, sizeof *it->progress.reads);
    it->tensors = calloc(values, sizeof(kiln_tensor *));
    it->memories = calloc(values, sizeof *it->memories);
    it->bodies = calloc(values, sizeof(struct kiln_segments *));
    it->descs = calloc(ports[KILN_PORT_INPUT] + 1, sizeof(kiln_desc *));
    it->operands = calloc(2 * values + ports[KILN_PORT_OUTPUT], sizeof(kiln_tensor *));
    it->outputs = calloc(ports[KILN_PORT_OUTPUT] + 1, sizeof *it->outputs);
    return it->sizes && it->params && it->progress.held && it->progress.reads && it->tensors &&
                   it->memories && it->bodies && it->descs && it->operands && it->outputs
               ? KILN_OK
               : KILN_NO_MEMORY();
}

static kiln_status prepare(struct kiln_segments *it, const struct kiln_pipeline_record *record)
{
    const kiln_runner *runner = it->runner;
    it->progress.pipeline = record;
    it->plans = it->depth == 0 ? runner->plans : NULL;
    KILN_TRY(kiln_pipeline_open(&runner->loaded->bundle->catalog, record, &it->pipeline));
    KILN_TRY(allocate(it));
    return it->plans ? KILN_OK
                     : kiln_plan_cache_create(runner->context, runner->plans->most, &it->plans);
}

kiln_status kiln_segments_create(kiln_runner *runner, const struct kiln_pipeline_record *record,
                                 uint32_t depth, struct kiln_segments **made)
{
    struct kiln_segments *it = calloc(1, sizeof *it);
    if (!it) {
        return KILN_NO_MEMORY();
    }
    it->runner = runner;
    it->depth = depth;
    const kiln_status status = prepare(it, record);
    if (status != KILN_OK) {
        kiln_segments_free(it);
        return status;
    }
    *made = it;
    return KILN_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
void kiln_segments_free(struct kiln_segments *it)
{
    if (!it) {
        return;
    }
    if (it->depth > 0 && it->plans) {
        kiln_plan_cache_destroy(it->plans);
    }
    for (uint32_t at = 0; it->memories && it->bodies && at < kiln_value_count(&it->pipeline);
         at++) {
        kiln_port_memory_free(&it->memories[at]);
        kiln_segments_free(it->bodies[at]);
    }
    for (uint32_t at = 0; it->outputs && at < it->pipeline.port_count[KILN_PORT_OUTPUT]; at++) {
        kiln_port_memory_free(&it->outputs[at]);
    }
    void *const lists[] = {it->sizes,    it->params, it->progress.held, it->progress.reads,
                           it->tensors,  it->bodies, it->memories,      it->descs,
                           it->operands, it->outputs};
    for (size_t at = 0; at < KILN_COUNT(lists); at++) {
        free(lists[at]);
    }
    free(it);
}

static kiln_status note_read(struct kiln_segments *it, uint32_t row,
                             const struct kiln_geometry *geometry, const uint8_t *elements)
{
    const struct kiln_size_record *size = &it->pipeline.sizes[row];
    if (size->right >= (uint64_t)geometry->count || geometry->element_size > 8) {
        return KILN_INVALID("%s: \"%s\" reads element %" PRIu64 " of %s",
                            kiln_pipeline_title(it->pipeline.record), size->name, size->right,
                            KILN_SHAPE(geometry->desc));
    }
    const int bytes = (int)geometry->element_size;
    const uint64_t bits = kiln_load_le(elements + size->right * (uint64_t)bytes, bytes);
    int64_t value = bits > LARGEST_READ ? LARGEST_READ : (int64_t)bits;
    if (geometry->desc.type == KILN_BOOL) {
        value = bits != 0;
    } else if (kiln_type_holds(geometry->desc.type, -1)) {
        value = (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
        value = kiln_max(kiln_min(value, LARGEST_READ), -LARGEST_READ);
    }
    it->progress.reads[it->progress.read_count++] = (struct kiln_read_size){row, value};
    return KILN_OK;
}

// A size that an input on the host holds needs no wait.
kiln_status kiln_segments_begin(struct kiln_segments *it, const kiln_op *op)
{
    const kiln_runner *runner = it->runner;
    const size_t inputs = kiln_runner_input_count(runner);
    it->progress.read_count = 0;
    for (uint32_t row = 0; row < it->pipeline.record->count[KILN_PART_SIZES]; row++) {
        const struct kiln_size_record *size = &it->pipeline.sizes[row];
        const struct kiln_runner_port *port =
            size->kind == KILN_SIZE_READ && size->left < inputs ? &runner->ports[size->left] : NULL;
        if (port && port->given && port->given->desc) {
            KILN_TRY(note_read(it, row, &port->geometry, port->given->elements));
        }
    }
    it->host_read_count = it->progress.read_count;
    memcpy(it->tensors, runner->tensors, inputs * sizeof(kiln_tensor *));
    const kiln_status status = kiln_pipeline_read_params(&it->pipeline, op, it->params);
    kiln_params_draw(it->params, it->pipeline.port_count[KILN_PORT_PARAM], runner->draws);
    return status == KILN_OK
               ? KILN_OK
               : KILN_FAIL(status, "%s: %s", it->pipeline.record->name, kiln_last_error());
}

kiln_status kiln_segments_hold(struct kiln_segments *it, uint32_t value, kiln_tensor *tensor)
{
    if (it->tensors[value]) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "%s computes a value twice", it->pipeline.record->name);
    }
    it->tensors[value] = tensor;
    it->progress.held[it->progress.held_count++] =
        (struct kiln_held_value){value, &tensor->geometry.desc};
    return KILN_OK;
}

kiln_status kiln_segments_run(struct kiln_segments *it, kiln_plan *plan,
                              kiln_tensor *const *outputs)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    for (size_t at = 0; at < recipe->input_count; at++) {
        it->operands[at] = it->tensors[recipe->buffers[recipe->output_count + at].value];
    }
    for (uint32_t at = 0; at < it->pipeline.port_count[KILN_PORT_PARAM]; at++) {
        kiln_params_copy(plan->recipe.params, recipe->param_count, &it->params[at]);
    }
    const struct kiln_run_tensors tensors = {it->operands, recipe->input_count, outputs,
                                             recipe->output_count};
    return it->runner->trace
               ? kiln_trace_add_run(it->runner->trace, plan, it->runner->queue, &tensors)
               : kiln_plan_enqueue(plan, it->runner->queue, &tensors, NULL, NULL);
}

static kiln_status run_and_hold(struct kiln_segments *it, kiln_plan *plan)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    kiln_tensor **outputs = it->operands + recipe->input_count;
    for (size_t at = 0; at < recipe->output_count; at++) {
        const struct kiln_buffer *buffer = &recipe->buffers[at];
        KILN_TRY(kiln_fit_port(it->runner, &it->memories[buffer->value], &buffer->geometry));
        outputs[at] = it->memories[buffer->value].view;
        KILN_TRY(kiln_segments_hold(it, buffer->value, outputs[at]));
    }
    return kiln_segments_run(it, plan, outputs);
}

static kiln_status read_sizes(struct kiln_segments *it, const struct kiln_segment *segment)
{
    const kiln_tensor *fetched = NULL;
    const void *elements = NULL;
    for (size_t at = 0; at < segment->read_count; at++) {
        const uint64_t value = it->pipeline.sizes[segment->reads[at]].left;
        if (at == 0 || it->tensors[value] != fetched) {
            fetched = it->tensors[value];
            KILN_TRY(kiln_read_to_host(it->runner, fetched, &it->memories[value]));
            elements = it->memories[value].host;
        }
        KILN_TRY(note_read(it, segment->reads[at], &fetched->geometry, elements));
    }
    return it->runner->trace
               ? kiln_trace_add_wait(it->runner->trace, kiln_segment_label(&it->pipeline, segment))
               : KILN_OK;
}

// The caller's options may not outlive its call, and a trace needs them again.
static void remember_sizes(struct kiln_segments *it, const kiln_plan *plan)
{
    const struct kiln_port *ports = it->pipeline.ports[KILN_PORT_SIZE];
    for (uint32_t at = 0; at < it->pipeline.port_count[KILN_PORT_SIZE]; at++) {
        it->sizes[at] = kiln_attr_int(ports[at].name, plan->recipe.sizes[ports[at].number]);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
kiln_status kiln_segments_advance(struct kiln_segments *it, const kiln_op *op, kiln_plan **last)
{
    const uint32_t *ports = it->pipeline.port_count;
    struct kiln_request request =
        kiln_request_of(it->descs, ports[KILN_PORT_INPUT], NULL, ports[KILN_PORT_OUTPUT]);
    request.op = kiln_op_make(it->pipeline.record->name);
    request.op.attrs = op ? op->attrs : it->sizes;
    request.op.attr_count = op ? op->attr_count : ports[KILN_PORT_SIZE];
    request.capacity = it->depth == 0 ? it->runner->capacity : 0;
    request.progress = &it->progress;
    for (uint32_t at = 0; at < ports[KILN_PORT_INPUT]; at++) {
        it->descs[at] = &it->tensors[at]->geometry.desc;
    }
    while (it->progress.held_count > 0) {
        it->tensors[it->progress.held[--it->progress.held_count].value] = NULL;
    }
    it->progress.read_count = it->host_read_count;
    for (;;) {
        KILN_TRY(kiln_plan_cache_serve(it->plans, &request, last));
        const struct kiln_segment *segment = &(*last)->recipe.segment;
        if (kiln_segment_is_last(segment)) {
            remember_sizes(it, *last);
            return KILN_OK;
        }
        KILN_TRY(run_and_hold(it, *last));
        KILN_TRY(segment->loop ? kiln_loop_run(it, *last) : read_sizes(it, segment));
    }
}

kiln_status kiln_segments_blame(const struct kiln_segments *it, kiln_status status)
{
    enum { MOST_TOLD = 8 };
    const size_t count = it->progress.read_count;
    char sizes[768] = "";
    struct kiln_text text = {sizes, sizeof sizes, 0};
    if (status == KILN_OK || status == KILN_BAD_DATA || count == 0) {
        return status;
    }
    for (size_t at = count > MOST_TOLD ? count - MOST_TOLD : 0; at < count; at++) {
        const struct kiln_read_size *read = &it->progress.reads[at];
        kiln_text_add(&text, "%s%" PRId64 " for \"%s\"", text.length ? ", " : "", read->value,
                      it->pipeline.sizes[read->row].name);
    }
    return KILN_FAIL(status, "%s; the data gave %s", kiln_last_error(), sizes);
}

// Checks the tensors that a run is given against its plan, and against each other.
#include "plan/plan.h"

#include <stdlib.h>

// What differs between a tensor and the buffer that it is given for, or null.
static const char *difference(const struct kiln_buffer *buffer, const struct kiln_geometry *given)
{
    const kiln_desc *a = &buffer->geometry.desc;
    const kiln_desc *b = &given->desc;
    const size_t bytes = (size_t)a->rank * sizeof(int64_t);
    if (a->type != b->type) {
        return "type";
    }
    if (!kiln_geometry_same_places(&buffer->geometry, given)) {
        return "shape or strides";
    }
    if (buffer->uses_padding) {
        const bool same =
            memcmp(a->pad_before, b->pad_before, bytes) == 0 &&
            memcmp(a->pad_after, b->pad_after, bytes) == 0 &&
            memcmp(buffer->geometry.layout.strides, given->layout.strides, bytes) == 0;
        return same ? NULL : "padding";
    }
    const bool same =
        !kiln_type_is_quantised(a->type) || (a->step == b->step && a->zero_point == b->zero_point);
    return same ? NULL : "step or zero point";
}

static kiln_status check_match(const struct kiln_recipe *recipe, const struct kiln_buffer *buffer,
                               const struct kiln_geometry *given)
{
    const struct kiln_geometry *planned = &buffer->geometry;
    const char *what = difference(buffer, given);
    if (!what) {
        return KILN_OK;
    }
    return KILN_INVALID("%s: %s differs from the plan's in its %s: it is %s %s with strides %s, "
                        "and the plan is for "
                        "%s %s with strides %s",
                        recipe->name,
                        buffer->role == KILN_BUFFER_OUTPUT ? "the output" : "an input", what,
                        kiln_type_name(given->desc.type), KILN_SHAPE(given->desc),
                        kiln_format_list(given->layout.strides, given->desc.rank).text,
                        kiln_type_name(planned->desc.type), KILN_SHAPE(planned->desc),
                        kiln_format_list(planned->layout.strides, planned->desc.rank).text);
}

static kiln_status check_overlap(const struct kiln_recipe *recipe, const struct kiln_buffer *buffer,
                                 const kiln_tensor *input, const kiln_tensor *output)
{
    const bool in_place = buffer->may_be_output &&
                          input->memory->handle == output->memory->handle &&
                          kiln_tensor_origin(input) == kiln_tensor_origin(output) &&
                          kiln_geometry_same_places(&input->geometry, &output->geometry);
    if (in_place || !kiln_tensors_overlap(input, output)) {
        return KILN_OK;
    }
    return KILN_INVALID("%s: the output overlaps %s; %s", recipe->name,
                        buffer->role == KILN_BUFFER_INPUT ? "an input" : "another output",
                        recipe->pipeline ? "a pipeline cannot work in place"
                                         : "only an elementwise op, softmax or copy may write to "
                                           "the tensor that it reads, and then to exactly that");
}

static kiln_status check_access(const struct kiln_recipe *recipe, const struct kiln_buffer *buffer,
                                const kiln_tensor *tensor)
{
    const bool writes = buffer->role == KILN_BUFFER_OUTPUT;
    const bool reads = !writes || buffer->uses_padding || buffer->is_read;
    const kiln_access allowed = tensor->memory->kernels_may;
    if ((writes && !(allowed & KILN_WRITE)) || (reads && !(allowed & KILN_READ))) {
        return KILN_INVALID("%s: the cl_mem of %s was made with %s", recipe->name,
                            writes ? "the output" : "an input",
                            allowed == KILN_READ ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    }
    return KILN_OK;
}

static int in_memory_order(const void *a, const void *b)
{
    const struct kiln_span *left = a;
    const struct kiln_span *right = b;
    if (left->space != right->space) {
        return left->space < right->space ? -1 : 1;
    }
    return (left->start > right->start) - (left->start < right->start);
}

// Once sorted, a span can meet only those that follow it closely.
static kiln_status check_overlaps(const kiln_plan *plan, size_t count)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    const struct kiln_span *end = plan->spans + count;
    qsort(plan->spans, count, sizeof *plan->spans, in_memory_order);
    for (const struct kiln_span *a = plan->spans; a < end; a++) {
        for (const struct kiln_span *b = a + 1;
             b < end && b->space == a->space && b->start < a->end; b++) {
            const struct kiln_span *first = a->buffer < b->buffer ? a : b;
            const struct kiln_span *second = first == a ? b : a;
            KILN_TRY(first->buffer < recipe->output_count
                         ? check_overlap(recipe, &recipe->buffers[second->buffer], second->tensor,
                                         first->tensor)
                         : KILN_OK);
        }
    }
    return KILN_OK;
}

kiln_status kiln_plan_place_tensors(kiln_plan *plan, const kiln_queue *queue,
                                    const struct kiln_run_tensors *given)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    const size_t outputs = given->output_count;
    size_t span_count = 0;
    for (size_t at = 0; at < outputs + given->input_count; at++) {
        const struct kiln_buffer *buffer = &recipe->buffers[at];
        const kiln_tensor *tensor = at < outputs ? given->outputs[at] : given->inputs[at - outputs];
        KILN_TRY(kiln_tensor_check_usable(tensor, queue, at < outputs ? KILN_WRITE : KILN_READ));
        KILN_TRY(check_access(recipe, buffer, tensor));
        KILN_TRY(check_match(recipe, buffer, &tensor->geometry));
        const struct kiln_memory *memory = tensor->memory;
        const uint64_t start = memory->address + (uint64_t)tensor->start;
        if (!buffer->is_in_output) {
            plan->spans[span_count++] = (struct kiln_span){
                (uintptr_t)memory->space, start, start + tensor->geometry.layout.bytes, tensor, at};
        }
        plan->places[at] =
            (struct kiln_place){memory->handle, memory->serial,
                                kiln_tensor_origin(tensor) / tensor->geometry.element_size};
    }
    return check_overlaps(plan, span_count);
}

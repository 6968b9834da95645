// Brings a pipeline's constants to the device, once for all of its plans. A constant that the
// bundle has there already, for any pipeline, is shared. The others are packed into as few buffers
// as the device allows.
#include "context/context.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ALIGNMENT = 128 };

struct loading {
    kiln_context *context;
    const kiln_bundle *bundle;
    struct kiln_weights *weights;
    struct kiln_pipeline pipeline;
    struct kiln_constant *constants;
    uint32_t count;    // Of the pipeline's nodes.
    kiln_queue *queue; // Its own, so that it does not wait for the application's work.
};

static bool is_new(const struct kiln_constant *constant)
{
    return constant->node && !constant->same;
}

// The writer stores equal pieces as one blob.
static bool are_equal(const struct kiln_constant *a, const struct kiln_constant *b)
{
    const uint32_t count = a->node->piece_count;
    return count == b->node->piece_count &&
           memcmp(a->pieces, b->pieces, count * sizeof *a->pieces) == 0;
}

// Returns the bytes that are not on the device yet.
static uint64_t find_equals(const struct loading *it)
{
    uint64_t new_bytes = 0;
    for (uint32_t at = 0; at < it->count; at++) {
        const struct kiln_node_record *node = &it->pipeline.nodes[at];
        struct kiln_constant *constant = &it->constants[at];
        if (node->kind != KILN_NODE_CONSTANT) {
            continue;
        }
        constant->node = node;
        if (node->piece_count == 0) {
            continue;
        }
        constant->bytes = kiln_constant_bytes(&it->bundle->catalog, &it->pipeline, node);
        constant->pieces = it->pipeline.pieces + node->first_piece;
        const struct kiln_constant **first = &it->weights->by_first_blob[constant->pieces->blob];
        constant->same = *first;
        while (constant->same && !are_equal(constant->same, constant)) {
            constant->same = constant->same->next;
        }
        if (!constant->same) {
            constant->next = *first;
            *first = constant;
            new_bytes += constant->bytes;
        }
    }
    return new_bytes;
}

static kiln_status check_room(const struct loading *it, uint64_t new_bytes)
{
    const kiln_device_info *device = &it->context->device.info;
    if (it->weights->bytes + new_bytes > device->memory_bytes) {
        return KILN_FAIL(KILN_OUT_OF_MEMORY,
                         "the bundle's would take %" PRIu64 " bytes, but %s has %" PRIu64,
                         it->weights->bytes + new_bytes, device->name, device->memory_bytes);
    }
    for (const struct kiln_constant *each = it->constants; each < it->constants + it->count;
         each++) {
        if (each->bytes > device->max_tensor_bytes) {
            return KILN_FAIL(
                KILN_OUT_OF_MEMORY,
                "\"%s\" has %" PRIu64 " bytes, but %s allows %" PRIu64 " in one buffer",
                each->node->label, each->bytes, device->name, device->max_tensor_bytes);
        }
    }
    return KILN_OK;
}

static kiln_status upload(const struct loading *it, const struct kiln_constant *constant)
{
    uint64_t offset = constant->offset;
    for (uint32_t at = 0; at < constant->node->piece_count; at++) {
        struct kiln_bytes bytes;
        KILN_TRY(kiln_bundle_read_piece(it->bundle, &constant->pieces[at], &bytes));
        const kiln_status status =
            bytes.size == 0
                ? KILN_OK
                : CL_CHECKED(EnqueueWriteBuffer, it->queue->handle, constant->buffer, CL_TRUE,
                             (size_t)offset, bytes.size, bytes.data, 0, NULL, NULL);
        free(bytes.data);
        KILN_TRY(status);
        offset += bytes.size;
    }
    return KILN_OK;
}

// Makes a buffer for `first`, and for as many of the new constants after it as fit.
static kiln_status fill_buffer(const struct loading *it, struct kiln_constant *first)
{
    struct kiln_constant *end = first;
    uint64_t bytes = 0;
    for (; end < it->constants + it->count; end++) {
        if (!is_new(end)) {
            continue;
        }
        end->offset = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        if (end->offset + end->bytes > it->context->device.info.max_tensor_bytes) {
            break;
        }
        bytes = end->offset + end->bytes;
    }
    cl_mem buffer = NULL;
    KILN_TRY(kiln_buffer_allocate(it->context, bytes, &buffer));
    const uint64_t serial = kiln_next_serial();
    first->owns_buffer = true;
    for (struct kiln_constant *each = first; each < end; each++) {
        if (is_new(each)) {
            each->buffer = buffer;
            each->serial = serial;
            KILN_TRY(upload(it, each));
        }
    }
    return KILN_OK;
}

static kiln_status place_all(const struct loading *it)
{
    for (struct kiln_constant *each = it->constants; each < it->constants + it->count; each++) {
        if (each->same) {
            each->buffer = each->same->buffer;
            each->serial = each->same->serial;
            each->offset = each->same->offset;
        } else if (each->node && !each->buffer) {
            KILN_TRY(fill_buffer(it, each));
        }
    }
    return KILN_OK;
}

static kiln_status load_new(struct loading *it)
{
    const uint64_t new_bytes = find_equals(it);
    KILN_TRY(check_room(it, new_bytes));
    KILN_TRY(kiln_queue_open(it->context, NULL, &it->queue));
    const kiln_status status = place_all(it);
    const kiln_status closed = kiln_queue_close(it->queue);
    KILN_TRY(status == KILN_OK ? closed : status);
    it->weights->bytes += new_bytes;
    return KILN_OK;
}

static void free_constants(struct kiln_constant *constants, uint32_t count)
{
    for (uint32_t at = 0; constants && at < count; at++) {
        if (constants[at].owns_buffer) {
            CL(ReleaseMemObject)(constants[at].buffer);
        }
    }
    free(constants);
}

static void undo(const struct loading *it)
{
    for (uint32_t at = it->count; at-- > 0;) {
        const struct kiln_constant *constant = &it->constants[at];
        if (is_new(constant) && constant->pieces) {
            it->weights->by_first_blob[constant->pieces->blob] = constant->next;
        }
    }
    free_constants(it->constants, it->count);
}

static kiln_status load(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                        const struct kiln_pipeline_record *record, struct kiln_constant **constants)
{
    struct loading it = {.context = context,
                         .bundle = loaded->bundle,
                         .weights = loaded->weights,
                         .count = record->count[KILN_PART_NODES]};
    KILN_TRY(kiln_pipeline_open(&loaded->bundle->catalog, record, &it.pipeline));
    it.constants = calloc(it.count, sizeof *it.constants);
    if (!it.constants) {
        return KILN_NO_MEMORY();
    }
    const kiln_status status = load_new(&it);
    if (status == KILN_OK) {
        *constants = it.constants;
    } else {
        undo(&it);
    }
    return status;
}

kiln_status kiln_loaded_weights(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                const struct kiln_pipeline_record *record,
                                const struct kiln_constant **constants)
{
    struct kiln_constant **kept =
        &loaded->weights->by_pipeline[record - loaded->bundle->catalog.pipelines];
    pthread_mutex_lock(&context->load_lock);
    const kiln_status status = *kept ? KILN_OK : load(context, loaded, record, kept);
    *constants = *kept;
    pthread_mutex_unlock(&context->load_lock);
    return status == KILN_OK ? status
                             : KILN_FAIL(status, "cannot load the weights of %s: %s", record->name,
                                         kiln_last_error());
}

struct kiln_weights *kiln_weights_new(const struct kiln_catalog *catalog)
{
    struct kiln_weights *weights = calloc(1, sizeof *weights);
    if (!weights) {
        return NULL;
    }
    const size_t size = sizeof(struct kiln_constant *);
    weights->by_pipeline = calloc((size_t)catalog->count[KILN_PIPELINES] + 1, size);
    weights->by_first_blob = calloc((size_t)catalog->count[KILN_BLOBS] + 1, size);
    if (!weights->by_pipeline || !weights->by_first_blob) {
        kiln_weights_free(weights, catalog);
        return NULL;
    }
    return weights;
}

void kiln_weights_free(struct kiln_weights *weights, const struct kiln_catalog *catalog)
{
    if (!weights) {
        return;
    }
    for (uint32_t at = 0; weights->by_pipeline && at < catalog->count[KILN_PIPELINES]; at++) {
        free_constants(weights->by_pipeline[at], catalog->pipelines[at].count[KILN_PART_NODES]);
    }
    free(weights->by_pipeline);
    free(weights->by_first_blob);
    free(weights);
}

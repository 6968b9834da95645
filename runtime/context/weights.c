// Brings a pipeline's constants to the device, once for all of its plans.
#include "context/context.h"

#include <stdlib.h>

static kiln_status upload_constant(const kiln_queue *queue, const kiln_bundle *bundle,
                                   const struct kiln_piece *pieces, uint32_t count, uint64_t offset,
                                   cl_mem buffer)
{
    for (uint32_t at = 0; at < count; at++) {
        struct kiln_bytes bytes;
        KILN_TRY(kiln_bundle_read_piece(bundle, &pieces[at], &bytes));
        const kiln_status status =
            bytes.size == 0 ? KILN_OK
                            : CL_CHECKED(EnqueueWriteBuffer, queue->handle, buffer, CL_TRUE,
                                         (size_t)offset, bytes.size, bytes.data, 0, NULL, NULL);
        free(bytes.data);
        KILN_TRY(status);
        offset += bytes.size;
    }
    return KILN_OK;
}

static kiln_status upload_all(const kiln_queue *queue, const kiln_bundle *bundle,
                              const struct kiln_pipeline *pipeline, cl_mem buffer)
{
    uint64_t end = 0;
    for (uint32_t at = 0; at < pipeline->record->count[KILN_PART_NODES]; at++) {
        const struct kiln_node_record *node = &pipeline->nodes[at];
        if (node->kind == KILN_NODE_CONSTANT && node->piece_count > 0) {
            const uint64_t start = kiln_constant_place(&bundle->catalog, pipeline, node, &end);
            KILN_TRY(upload_constant(queue, bundle, pipeline->pieces + node->first_piece,
                                     node->piece_count, start, buffer));
        }
    }
    return KILN_OK;
}

// It has a queue of its own, so that it does not wait for the application's work.
static kiln_status load(kiln_context *context, const kiln_bundle *bundle,
                        const struct kiln_pipeline_record *record, struct kiln_weights *weights)
{
    struct kiln_pipeline pipeline;
    kiln_queue *queue = NULL;
    cl_mem buffer = NULL;
    uint64_t bytes = 0;
    KILN_TRY(kiln_pipeline_open(&bundle->catalog, record, &pipeline));
    for (uint32_t at = 0; at < record->count[KILN_PART_NODES]; at++) {
        if (pipeline.nodes[at].kind == KILN_NODE_CONSTANT) {
            kiln_constant_place(&bundle->catalog, &pipeline, &pipeline.nodes[at], &bytes);
        }
    }
    KILN_TRY(kiln_buffer_allocate(context, bytes, &buffer));
    kiln_status status = kiln_queue_open(context, NULL, &queue);
    if (status == KILN_OK) {
        status = upload_all(queue, bundle, &pipeline, buffer);
        const kiln_status closed = kiln_queue_close(queue);
        status = status == KILN_OK ? closed : status;
    }
    if (status != KILN_OK) {
        CL(ReleaseMemObject)(buffer);
        return status;
    }
    *weights = (struct kiln_weights){buffer, kiln_next_serial()};
    return KILN_OK;
}

kiln_status kiln_loaded_weights(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                const struct kiln_pipeline_record *record,
                                struct kiln_weights *weights)
{
    struct kiln_weights *kept = &loaded->weights[record - loaded->bundle->catalog.pipelines];
    pthread_mutex_lock(&context->load_lock);
    const kiln_status status = kept->buffer ? KILN_OK : load(context, loaded->bundle, record, kept);
    *weights = *kept;
    pthread_mutex_unlock(&context->load_lock);
    return status == KILN_OK ? status
                             : KILN_FAIL(status, "cannot load the weights of %s: %s", record->name,
                                         kiln_last_error());
}

#include "generate/dry_run.h"

#include "pipeline/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

// Every free size is `size`, plus `increment` for each row before its own.
static const struct attempt {
    int64_t size;
    int64_t increment;
    int32_t leading_axes;
} attempts[] = {{960, 0, 1}, {224, 0, 2}, {64, 64, 3}, {4, 0, 4}, {3, 0, 0}, {2, 1, 5}, {1, 0, 6}};

struct made_up_call {
    kiln_op op;
    kiln_attr attrs[KILN_MAX_PORTS];
    kiln_desc descs[KILN_MAX_PORTS];
    const kiln_desc *inputs[KILN_MAX_PORTS];
};

static int64_t size_at(const struct kiln_pipeline *pipeline, uint64_t row, struct attempt attempt)
{
    const struct kiln_size_record *size = &pipeline->sizes[row];
    return size->kind == KILN_SIZE_NAMED ? attempt.size + attempt.increment * (int64_t)row
                                         : (int64_t)size->left;
}

static void make_up(const struct kiln_pipeline *pipeline, struct attempt attempt,
                    struct made_up_call *call)
{
    call->op = kiln_op_make(pipeline->record->name);
    call->op.attrs = call->attrs;
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_SIZE]; at++) {
        const struct kiln_port *port = &pipeline->ports[KILN_PORT_SIZE][at];
        call->attrs[call->op.attr_count++] =
            kiln_attr_int(port->name, size_at(pipeline, port->number, attempt));
    }
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_INPUT]; at++) {
        const struct kiln_port *port = &pipeline->ports[KILN_PORT_INPUT][at];
        kiln_desc *desc = &call->descs[at];
        *desc = kiln_desc_make((kiln_type)port->type, 0, NULL);
        desc->step = 1;
        while (port->has_leading_axes && desc->rank < attempt.leading_axes &&
               (uint32_t)desc->rank + port->item_count < KILN_MAX_RANK) {
            desc->shape[desc->rank++] = attempt.size;
        }
        for (uint32_t axis = 0; axis < port->item_count; axis++) {
            desc->shape[desc->rank++] =
                size_at(pipeline, kiln_port_axis(pipeline, port, axis), attempt);
        }
        call->inputs[at] = desc;
    }
}

// Null if the pipeline takes those sizes. The caller frees it.
static char *find_fault(const kiln_bundle *bundle, const struct kiln_pipeline *pipeline,
                        struct attempt attempt)
{
    static struct made_up_call made;
    struct kiln_pipeline_call call;
    make_up(pipeline, attempt, &made);
    const struct kiln_progress start = {.pipeline = pipeline->record};
    const struct kiln_request request = {.op = made.op,
                                         .inputs = made.inputs,
                                         .input_count = pipeline->port_count[KILN_PORT_INPUT],
                                         .progress = &start};
    const kiln_status status = kiln_pipeline_try(&call, bundle, pipeline->record, &request);
    kiln_pipeline_call_free(&call);
    if (status == KILN_OK || !call.failed) {
        return NULL;
    }
    return format_text("%s: %s", call.failed->origin, kiln_last_error());
}

// A fault that reads the same at every size does not depend on the sizes.
static kiln_status dry_run(struct generator *generator, const kiln_bundle *bundle,
                           const struct kiln_pipeline *pipeline)
{
    const char *manifest = bundle->name;
    lua_pushstring(generator->lua, pipeline->record->name);
    KILN_TRY(generator_call(generator, "warns", 1));
    const bool warns = lua_toboolean(generator->lua, -1);
    lua_pop(generator->lua, 1);
    const int folder = strrchr(manifest, '/') ? (int)(strrchr(manifest, '/') + 1 - manifest) : 0;
    char *first = find_fault(bundle, pipeline, attempts[0]);
    bool always_fails = first;
    bool is_certain = true;
    for (size_t at = 1; always_fails && at < KILN_COUNT(attempts); at++) {
        char *fault = find_fault(bundle, pipeline, attempts[at]);
        always_fails = fault;
        is_certain = is_certain && fault && strcmp(fault, first) == 0;
        free(fault);
    }
    if (always_fails && !is_certain && warns) {
        fprintf(stderr, "warning: %s fails at each size that was tried, as in %.*s%s\n",
                pipeline->record->name, folder, manifest, first);
    }
    const kiln_status status =
        always_fails && is_certain ? KILN_INVALID("%.*s%s", folder, manifest, first) : KILN_OK;
    free(first);
    return status;
}

kiln_status dry_run_pipelines(struct generator *generator, const char *manifest)
{
    struct builder *builder = &generator->source;
    builder_sort(builder);
    const kiln_bundle bundle = {.name = (char *)manifest, .catalog = builder->catalog};
    for (uint32_t at = 0; at < builder->catalog.count[KILN_PIPELINES]; at++) {
        struct kiln_pipeline pipeline;
        KILN_TRY(kiln_pipeline_open(&bundle.catalog, &bundle.catalog.pipelines[at], &pipeline));
        if (kiln_pipeline_is_own(pipeline.record)) {
            KILN_TRY(dry_run(generator, &bundle, &pipeline));
        }
    }
    return KILN_OK;
}

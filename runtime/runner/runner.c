// Creates and destroys runners.
#include "context/resolve.h"
#include "runner/segments.h"

#include <inttypes.h>
#include <stdlib.h>

// With a cache, only the plans for a token and for a piece are likely to be used again.
enum { USUAL_PLANS = 64, USUAL_PLANS_WITH_A_CACHE = 4, USUAL_CAPACITY = 2048, USUAL_PIECE = 512 };
enum { USUAL_MAX_TRIPS = 10000000 };

// The name of the context's one pipeline that is not built in.
static kiln_status find_only_pipeline(const kiln_context *context, const char **name)
{
    for (size_t bundle = 0; bundle < context->bundle_count; bundle++) {
        const struct kiln_catalog *catalog = &context->bundles[bundle].bundle->catalog;
        for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
            const struct kiln_pipeline_record *each = &catalog->pipelines[at];
            if (!kiln_pipeline_is_own(each)) {
                continue;
            }
            if (*name && strcmp(*name, each->name) != 0) {
                return KILN_INVALID(
                    "the context has several pipelines, such as %s and %s; name one", *name,
                    each->name);
            }
            *name = each->name;
        }
    }
    return *name ? KILN_OK : KILN_FAIL(KILN_MISSING_KERNEL, "the context has no pipeline");
}

static size_t port_total(const kiln_runner *runner)
{
    return kiln_runner_input_count(runner) + kiln_runner_output_count(runner);
}

static kiln_status allocate_lists(kiln_runner *runner)
{
    const size_t count = port_total(runner) + 1;
    runner->ports = calloc(count, sizeof *runner->ports);
    runner->tensors = calloc(count, sizeof(kiln_tensor *));
    runner->descs = calloc(count, sizeof(kiln_desc *));
    return runner->ports && runner->tensors && runner->descs ? KILN_OK : KILN_NO_MEMORY();
}

static kiln_status prepare_plans(kiln_runner *runner, const kiln_runner_options *options)
{
    size_t usual = USUAL_PLANS;
    runner->growth = KILN_NO_GROWTH;
    runner->piece = options->piece ? options->piece : USUAL_PIECE;
    for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
        const struct kiln_port *port = kiln_runner_input(runner, at);
        const kiln_input_kind kind = kiln_runner_input_kind(runner, at);
        if (kind == KILN_INPUT_CACHE) {
            runner->capacity = options->capacity ? options->capacity : USUAL_CAPACITY;
            runner->cache_flags |= port->cache_flags;
            usual = runner->pipeline.has_segments ? usual : USUAL_PLANS_WITH_A_CACHE;
        }
        if (kind == KILN_INPUT_CACHE && port->cache_flags) {
            runner->growth = runner->pipeline.ports[KILN_PORT_OUTPUT][port->number].growth;
        } else if (kind == KILN_INPUT_MASK || kind == KILN_INPUT_POSITIONS) {
            runner->growth = port->number;
        }
    }
    return kiln_plan_cache_create(runner->context, options->max_plans ? options->max_plans : usual,
                                  &runner->plans);
}

static kiln_status check_not_negative(const char *what, int64_t value)
{
    return value >= 0 ? KILN_OK
                      : KILN_INVALID("the %s is %" PRId64 ", and cannot be negative", what, value);
}

static kiln_status prepare(kiln_runner *runner, const struct kiln_pipeline_record *record,
                           const kiln_runner_options *given)
{
    kiln_runner_options options = kiln_runner_options_make();
    if (given) {
        KILN_TRY(kiln_read_struct(&options, sizeof options, given,
                                  KILN_SIZE_THROUGH(kiln_runner_options, max_trips),
                                  "kiln_runner_options"));
    }
    runner->queue = options.queue ? options.queue : runner->context->default_queue;
    KILN_TRY(kiln_check_handle(runner->queue, KILN_KIND_QUEUE));
    if (runner->queue->context != runner->context) {
        return KILN_INVALID("the queue belongs to another context");
    }
    KILN_TRY(check_not_negative("capacity", options.capacity));
    KILN_TRY(check_not_negative("piece", options.piece));
    KILN_TRY(check_not_negative("limit on trips", options.max_trips));
    runner->max_trips = options.max_trips ? options.max_trips : USUAL_MAX_TRIPS;
    runner->draws = kiln_draws_make(runner);
    runner->ignores_state = options.ignores_state;
    KILN_TRY(kiln_pipeline_open(&runner->loaded->bundle->catalog, record, &runner->pipeline));
    KILN_TRY(allocate_lists(runner));
    KILN_TRY(kiln_states_create(runner));
    KILN_TRY(prepare_plans(runner, &options));
    return runner->pipeline.has_segments
               ? kiln_segments_create(runner, runner->pipeline.record, 0, &runner->segments)
               : KILN_OK;
}

kiln_status kiln_runner_open(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                             const struct kiln_pipeline_record *record,
                             const kiln_runner_options *options, kiln_runner **runner)
{
    kiln_runner *made = kiln_object_new(KILN_KIND_RUNNER, sizeof *made);
    if (!made) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    made->context = context;
    made->loaded = loaded;
    made->serial = kiln_next_serial();
    const kiln_status status = prepare(made, record, options);
    if (status != KILN_OK) {
        kiln_runner_destroy(made);
        return status;
    }
    *runner = made;
    return KILN_OK;
}

kiln_status kiln_runner_find_pipeline(const kiln_context *context, const char *name,
                                      const struct kiln_loaded_bundle **loaded,
                                      const struct kiln_pipeline_record **record)
{
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(name ? KILN_OK : find_only_pipeline(context, &name));
    *record = kiln_context_next_pipeline(context, name, SIZE_MAX, loaded);
    return *record && !(*record)->is_built_in
               ? KILN_OK
               : KILN_FAIL(KILN_MISSING_KERNEL,
                           "the context has no pipeline \"%s\"; a built-in op needs a plan", name);
}

kiln_status kiln_runner_create(kiln_context *context, const char *pipeline,
                               const kiln_runner_options *options, kiln_runner **runner)
{
    const struct kiln_loaded_bundle *loaded = NULL;
    const struct kiln_pipeline_record *record = NULL;
    KILN_BEGIN_CREATE(runner);
    KILN_TRY(kiln_runner_find_pipeline(context, pipeline, &loaded, &record));
    return kiln_runner_open(context, loaded, record, options, runner);
}

kiln_status kiln_runner_destroy(kiln_runner *runner)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    kiln_segments_free(runner->segments);
    if (runner->plans) {
        kiln_plan_cache_destroy(runner->plans);
    }
    for (size_t at = 0; runner->ports && at < port_total(runner); at++) {
        kiln_port_memory_free(&runner->ports[at].memory);
        kiln_port_memory_free(&runner->ports[at].piece);
    }
    kiln_states_free(runner);
    free(runner->ports);
    free(runner->tensors);
    free(runner->descs);
    kiln_context_release(runner->context);
    kiln_object_free(runner);
    return KILN_OK;
}

#include "context/resolve.h"

#include "engines/table.h"

struct kiln_planner kiln_loaded_planner(const kiln_context *context,
                                        const struct kiln_loaded_bundle *loaded,
                                        const struct kiln_call *call)
{
    return (struct kiln_planner){.call = call,
                                 .catalog = &loaded->bundle->catalog,
                                 .targets = &loaded->targets,
                                 .groups = loaded->groups,
                                 .compute_units = context->device.compute_units,
                                 .processor = context->device.processor,
                                 .max_elements = (int64_t)context->options.max_launch_elements,
                                 .lists_results = context->observer.look != NULL};
}

// Every bundle lists every built-in op, so most of those that know a name have no kernels for it.
enum fitness { UNKNOWN, LISTED, HAS_KERNELS, TAKES_THE_INPUTS };

static const struct kiln_op_record *op_on(const struct kiln_loaded_bundle *loaded, const char *name)
{
    return kiln_catalog_op_in_any_case(&loaded->bundle->catalog, name);
}

static bool has_own_op(const kiln_context *context, const char *name)
{
    for (size_t at = 0; at < context->bundle_count; at++) {
        const struct kiln_op_record *op = op_on(&context->bundles[at], name);
        const struct kiln_pipeline_record *pipeline =
            kiln_catalog_pipeline(&context->bundles[at].bundle->catalog, name);
        if ((op && !kiln_op_is_built_in(op)) || (pipeline && !pipeline->is_built_in)) {
            return true;
        }
    }
    return false;
}

static enum fitness fitness_of(const kiln_context *context, const struct kiln_loaded_bundle *loaded,
                               const char *name, size_t input_count)
{
    const struct kiln_op_record *op = op_on(loaded, name);
    if (!op || (kiln_op_is_built_in(op) && has_own_op(context, name))) {
        return UNKNOWN;
    }
    if (!kiln_catalog_has_kernels(&loaded->bundle->catalog, op)) {
        return LISTED;
    }
    const struct kiln_op_rules *rules = kiln_rules_of(op, input_count);
    return rules && input_count == op->input_count + rules->extra_inputs ? TAKES_THE_INPUTS
                                                                         : HAS_KERNELS;
}

const struct kiln_pipeline_record *
kiln_context_next_pipeline(const kiln_context *context, const char *name, size_t input_count,
                           const struct kiln_loaded_bundle **loaded)
{
    const struct kiln_loaded_bundle *end = context->bundles + context->bundle_count;
    const struct kiln_loaded_bundle *first = *loaded ? *loaded + 1 : context->bundles;
    const struct kiln_pipeline_record *record = NULL;
    for (*loaded = first; *loaded < end; ++*loaded) {
        record = kiln_catalog_pipeline(&(*loaded)->bundle->catalog, name);
        record = record && record->is_built_in && has_own_op(context, name) ? NULL : record;
        if (record) {
            break;
        }
    }
    for (const struct kiln_loaded_bundle *earlier = first; record && earlier < *loaded; earlier++) {
        if (fitness_of(context, earlier, name, input_count) == TAKES_THE_INPUTS &&
            !kiln_op_is_built_in(op_on(earlier, name))) {
            return NULL;
        }
    }
    return record;
}

// The first of the loaded bundles that know the op best. The context must have one.
static const struct kiln_loaded_bundle *nearest_bundle(const kiln_context *context,
                                                       const char *name, size_t input_count)
{
    const struct kiln_loaded_bundle *nearest = context->bundles;
    enum fitness best = UNKNOWN;
    for (size_t at = 0; at < context->bundle_count; at++) {
        const enum fitness fitness = fitness_of(context, &context->bundles[at], name, input_count);
        nearest = fitness > best ? &context->bundles[at] : nearest;
        best = fitness > best ? fitness : best;
    }
    return nearest;
}

const struct kiln_op_record *kiln_context_find_op(const kiln_context *context, const char *name,
                                                  size_t input_count)
{
    return context->bundle_count ? op_on(nearest_bundle(context, name, input_count), name) : NULL;
}

static kiln_status check_kernels(const kiln_context *context,
                                 const struct kiln_loaded_bundle *loaded, struct kiln_call *call)
{
    const char *device = context->device.info.name;
    if (kiln_call_needs_f64(call) && !context->device.info.has_f64) {
        return KILN_FAIL(KILN_UNSUPPORTED, "%s: %s has no f64 arithmetic", call->record->name,
                         device);
    }
    struct kiln_planner planner = kiln_loaded_planner(context, loaded, call);
    if (kiln_planner_take(&planner, call)) {
        return KILN_OK;
    }
    return KILN_FAIL(
        KILN_MISSING_KERNEL,
        "%s has no kernel for this use of %s on %s; add to that device's manifest: %s }",
        loaded->bundle->name, call->record->name, device, call->signature->declaration);
}

static kiln_status try_bundle(const kiln_context *context, const struct kiln_loaded_bundle *loaded,
                              struct kiln_call *call, bool needs_kernels)
{
    KILN_TRY(kiln_call_resolve(call, loaded->bundle));
    return needs_kernels ? check_kernels(context, loaded, call) : KILN_OK;
}

// One bundle's refusal is not final, since a later one may hold a user's op of the same name.
static kiln_status search(const kiln_context *context, struct kiln_call *call, bool needs_kernels,
                          const struct kiln_loaded_bundle **loaded)
{
    const char *name = call->op.name;
    if (context->bundle_count == 0) {
        return KILN_FAIL(KILN_MISSING_KERNEL, "the context has no bundle, so it cannot run %s",
                         name);
    }
    const struct kiln_loaded_bundle *refused = NULL;
    for (size_t at = 0; at < context->bundle_count; at++) {
        *loaded = &context->bundles[at];
        if (fitness_of(context, *loaded, name, call->input_count) == TAKES_THE_INPUTS) {
            const kiln_status status = try_bundle(context, *loaded, call, needs_kernels);
            if (status == KILN_OK) {
                return KILN_OK;
            }
            refused = refused || status == KILN_MISSING_KERNEL ? refused : *loaded;
        }
    }
    // A refusal says more than a missing kernel does. This attempt only sets the message.
    *loaded = refused ? refused : nearest_bundle(context, name, call->input_count);
    return try_bundle(context, *loaded, call, needs_kernels);
}

kiln_status kiln_context_resolve(const kiln_context *context, struct kiln_call *call,
                                 const struct kiln_loaded_bundle **loaded)
{
    return search(context, call, true, loaded);
}

kiln_status kiln_context_infer_multi(const kiln_context *context, const kiln_op *op,
                                     const kiln_desc *const *inputs, size_t input_count,
                                     kiln_desc *outputs, size_t output_count, size_t output_size)
{
    struct kiln_request request = {
        .inputs = inputs, .input_count = input_count, .output_count = output_count};
    struct kiln_call call;
    const struct kiln_loaded_bundle *loaded = NULL;
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_op_read(op, &request.op));
    const struct kiln_pipeline_record *pipeline = NULL;
    bool is_pipeline = false;
    kiln_status status = KILN_MISSING_KERNEL;
    while (status == KILN_MISSING_KERNEL && (pipeline = kiln_context_next_pipeline(
                                                 context, request.op.name, input_count, &loaded))) {
        status = kiln_bundle_infer(loaded->bundle, pipeline, &request, outputs, output_size);
        is_pipeline = true;
    }
    if (is_pipeline) {
        return status;
    }
    KILN_TRY(kiln_call_from(&call, &request));
    KILN_TRY(search(context, &call, false, &loaded));
    return kiln_desc_give(&call.operands[0].desc, outputs, output_size);
}

kiln_status kiln_context_infer(const kiln_context *context, const kiln_op *op,
                               const kiln_desc *const *inputs, size_t input_count,
                               kiln_desc *output, size_t output_size)
{
    return kiln_context_infer_multi(context, op, inputs, input_count, output, 1, output_size);
}

// Picks the pipeline that a call means. Several may share a name, each for its own types, options
// or shapes.
#include "pipeline/pipeline.h"

static kiln_status explain_absence(const struct kiln_pipeline_call *call, const kiln_desc *input)
{
    const char *name = call->pipeline.record->name;
    return KILN_FAIL(
        KILN_MISSING_KERNEL,
        "%s has no kernel for this use of %s (%s); add to the manifest: %s { types = { \"%s\" } }",
        call->bundle->name, name, kiln_last_error(), name, kiln_type_name(input->type));
}

kiln_status kiln_pipeline_infer(struct kiln_pipeline_call *call, const kiln_bundle *bundle,
                                const struct kiln_pipeline_record *first,
                                const struct kiln_request *request)
{
    const struct kiln_pipeline_record *end =
        bundle->catalog.pipelines + bundle->catalog.count[KILN_PIPELINES];
    const struct kiln_pipeline_record *nearest = first;
    uint32_t best = 0;
    // A run that is under way stays with its own.
    for (const struct kiln_pipeline_record *each = first; each < end && !request->progress;
         each++) {
        if (strcmp(each->name, first->name) != 0) {
            continue;
        }
        const kiln_status status = kiln_pipeline_try(call, bundle, each, request);
        if (status == KILN_OK || status == KILN_OUT_OF_MEMORY) {
            return status;
        }
        kiln_pipeline_call_free(call);
        // Later ones are more general, so their messages say more.
        const uint32_t closeness = call->fit * (KILN_MAX_PORTS + 1U) + call->fitting_inputs;
        nearest = closeness >= best ? each : nearest;
        best = closeness >= best ? closeness : best;
        if (call->fit == KILN_FITS_SHAPES) {
            break;
        }
    }
    const kiln_status status = kiln_pipeline_try(call, bundle, nearest, request);
    if (status == KILN_OK || call->fit == KILN_FITS_NOTHING) {
        return status;
    }
    return nearest->is_built_in && call->is_lacking
               ? explain_absence(call, request->inputs[0])
               : kiln_pipeline_blame(call, call->failed, status);
}

// The calls that check an op or a pipeline against one bundle, with no device.
#include "engines/table.h"
#include "pipeline/pipeline.h"

kiln_status kiln_bundle_infer(const kiln_bundle *bundle, const struct kiln_pipeline_record *record,
                              const struct kiln_request *request, kiln_desc *outputs,
                              size_t output_size)
{
    struct kiln_pipeline_call call;
    kiln_status status = kiln_pipeline_infer(&call, bundle, record, request);
    if (status == KILN_OK) {
        status =
            request->outputs
                ? kiln_pipeline_check_outputs(&call, request->outputs, request->output_count)
                : kiln_pipeline_give_outputs(&call, outputs, request->output_count, output_size);
    }
    kiln_pipeline_call_free(&call);
    return status;
}

static kiln_status check(const kiln_bundle *bundle, struct kiln_request *request, const kiln_op *op,
                         kiln_desc *outputs, size_t output_size)
{
    struct kiln_call call;
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    KILN_TRY(kiln_op_read(op, &request->op));
    const struct kiln_pipeline_record *record =
        kiln_catalog_pipeline(&bundle->catalog, request->op.name);
    if (record) {
        return kiln_bundle_infer(bundle, record, request, outputs, output_size);
    }
    KILN_TRY(kiln_call_from(&call, request));
    KILN_TRY(kiln_call_resolve(&call, bundle));
    return request->outputs ? KILN_OK
                            : kiln_desc_give(&call.operands[0].desc, outputs, output_size);
}

kiln_status kiln_op_infer_multi(const kiln_bundle *bundle, const kiln_op *op,
                                const kiln_desc *const *inputs, size_t input_count,
                                kiln_desc *outputs, size_t output_count, size_t output_size)
{
    struct kiln_request request = {
        .inputs = inputs, .input_count = input_count, .output_count = output_count};
    return check(bundle, &request, op, outputs, output_size);
}

kiln_status kiln_op_infer(const kiln_bundle *bundle, const kiln_op *op,
                          const kiln_desc *const *inputs, size_t input_count, kiln_desc *output,
                          size_t output_size)
{
    return kiln_op_infer_multi(bundle, op, inputs, input_count, output, 1, output_size);
}

kiln_status kiln_op_validate(const kiln_bundle *bundle, const kiln_op *op,
                             const kiln_desc *const *inputs, size_t input_count,
                             const kiln_desc *output)
{
    struct kiln_request request = {
        .inputs = inputs, .input_count = input_count, .outputs = &output, .output_count = 1};
    KILN_TRY(kiln_check_pointer(output, "the output's descriptor"));
    return check(bundle, &request, op, NULL, 0);
}

#include "tune/trial.h"

#include "base/numbers.h"
#include "shape/geometry.h"
#include "support/memory.h"
#include "support/stopwatch.h"

#include <kiln/opencl.h>
#include <stdlib.h>

enum { PATTERN = 65521 };

// What one set of binaries needs to run a trial.
struct rig {
    kiln_context *context;
    kiln_queue *queue;
    kiln_plan *plan;
    kiln_tensor *inputs[KILN_MAX_INPUTS];
    size_t input_count;
    kiln_tensor *output;
};

// The operands and the right output, kept while trials of the same problem follow each other.
static struct {
    struct trial problem;
    struct rig rig;
    uint8_t *expected;
    uint8_t *actual;
    kiln_desc output;
    uint64_t output_bytes;
    uint64_t traffic;
} reference;

static void close_rig(struct rig *rig)
{
    kiln_plan_destroy(rig->plan);
    for (size_t at = 0; at < KILN_MAX_INPUTS; at++) {
        kiln_tensor_destroy(rig->inputs[at]);
    }
    kiln_tensor_destroy(rig->output);
    kiln_context_destroy(rig->context);
    *rig = (struct rig){0};
}

kiln_status trial_open_context(const struct destination *destination, kiln_bundle *bundle,
                               const char *tag, kiln_context **context)
{
    const struct kiln_device *device = NULL;
    cl_context shared = NULL;
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &bundle;
    options.bundle_count = 1;
    options.tag = tag;
    KILN_TRY(destination_open(destination, &device, &shared));
    return kiln_context_from_cl(&options, shared, device->id, context);
}

static kiln_status plan_rig(const struct destination *destination, kiln_bundle *bundle,
                            const struct trial *trial, const char *tag, struct rig *rig)
{
    KILN_TRY(trial_open_context(destination, bundle, tag, &rig->context));
    KILN_TRY(kiln_context_get_queue(rig->context, &rig->queue));
    rig->input_count = trial->input_count;

    const kiln_desc *inputs[KILN_MAX_INPUTS] = {0};
    for (size_t at = 0; at < trial->input_count; at++) {
        inputs[at] = &trial->inputs[at];
    }
    kiln_op op = kiln_op_make(trial->op);
    op.output_type = trial->output_type;
    kiln_attr attrs[KILN_MAX_OPTIONS];
    for (op.attrs = attrs; op.attr_count < trial->option_count; op.attr_count++) {
        const struct trial_option *option = &trial->options[op.attr_count];
        attrs[op.attr_count] = kiln_attr_ints(option->name, option->items, option->count);
    }
    KILN_TRY(kiln_op_infer(bundle, &op, inputs, trial->input_count, &reference.output,
                           sizeof reference.output));
    KILN_TRY(kiln_plan_create(rig->context, &op, inputs, trial->input_count, &reference.output,
                              &rig->plan));
    // Every parameter gets 1, which every type can hold.
    size_t count = 0;
    const struct kiln_signature *signature =
        kiln_catalog_signatures(&bundle->catalog, trial->op, &count);
    for (uint32_t at = 0; at < signature->param_count; at++) {
        KILN_TRY(kiln_plan_set_param(
            rig->plan, bundle->catalog.params[signature->first_param + at].name, kiln_int(1)));
    }
    return KILN_OK;
}

// Small whole numbers in no short cycle: any order of adding them gives nearly the same result.
static kiln_status fill_input(kiln_tensor *tensor, const kiln_desc *desc, uint64_t seed,
                              kiln_queue *queue)
{
    const size_t size = kiln_type_size(desc->type);
    uint64_t bytes = 0;
    uint8_t *storage = NULL;
    KILN_TRY(kiln_tensor_get_size(tensor, &bytes));
    KILN_TRY(kiln_tensor_map(tensor, queue, KILN_WRITE, (void **)&storage));
    const size_t period = PATTERN * size;
    for (size_t at = 0; at < bytes && at < period; at += size) {
        const uint64_t random = kiln_checksum((uint64_t[]){seed, at}, 2 * sizeof(uint64_t));
        uint64_t bits = 0;
        KILN_TRY(kiln_scalar_bits(kiln_uint(desc->type == KILN_BOOL ? random % 2 : 1 + random % 3),
                                  desc->type, "a value", &bits));
        kiln_store_le(storage + at, (int)size, bits);
    }
    for (size_t at = period; at < bytes; at += period) {
        memcpy(storage + at, storage, (size_t)kiln_min((int64_t)period, (int64_t)(bytes - at)));
    }
    reference.traffic += bytes;
    return kiln_tensor_unmap(tensor, queue);
}

static kiln_status run_rig(const void *work)
{
    const struct rig *rig = work;
    return kiln_plan_run(rig->plan, rig->queue, rig->inputs, rig->input_count, rig->output);
}

static kiln_status run_and_read(const struct rig *rig, uint8_t *output)
{
    memset(output, 0xa5, (size_t)reference.output_bytes);
    KILN_TRY(kiln_tensor_write(rig->output, rig->queue, output, (size_t)reference.output_bytes));
    KILN_TRY(run_rig(rig));
    return kiln_tensor_read(rig->output, rig->queue, output, (size_t)reference.output_bytes);
}

static kiln_status prepare_reference(const struct destination *destination, kiln_bundle *bundle,
                                     struct trial problem)
{
    memset(problem.tag, 0, sizeof problem.tag);
    if (memcmp((const char *)&problem, (const char *)&reference.problem, sizeof problem) == 0) {
        return KILN_OK;
    }
    struct rig *rig = &reference.rig;
    close_rig(rig);
    reference.problem = (struct trial){0};
    KILN_TRY(plan_rig(destination, bundle, &problem, REFERENCE_TAG, rig));
    KILN_TRY(kiln_tensor_create(rig->context, &reference.output, &rig->output));
    KILN_TRY(kiln_tensor_get_size(rig->output, &reference.output_bytes));
    reference.traffic = reference.output_bytes;
    for (size_t at = 0; at < problem.input_count; at++) {
        KILN_TRY(kiln_tensor_create(rig->context, &problem.inputs[at], &rig->inputs[at]));
        KILN_TRY(fill_input(rig->inputs[at], &problem.inputs[at], at, rig->queue));
    }
    reference.expected = allocated(realloc(reference.expected, (size_t)reference.output_bytes));
    reference.actual = allocated(realloc(reference.actual, (size_t)reference.output_bytes));
    KILN_TRY(run_and_read(rig, reference.expected));
    reference.problem = problem;
    return KILN_OK;
}

static kiln_status share_tensor(const kiln_tensor *from, const kiln_desc *desc,
                                kiln_context *context, kiln_tensor **tensor)
{
    cl_mem buffer = NULL;
    uint64_t offset = 0;
    uint64_t bytes = 0;
    KILN_TRY(kiln_tensor_get_cl(from, &buffer, &offset));
    KILN_TRY(kiln_tensor_get_size(from, &bytes));
    KILN_TRY(kiln_tensor_declare(context, desc, tensor));
    const kiln_import memory = kiln_import_make(KILN_IMPORT_CL_MEM, buffer, bytes);
    return kiln_tensor_import(*tensor, &memory);
}

// A float may differ in its last places, since sums are taken in another order.
static kiln_status compare_with_reference(void)
{
    const kiln_type type = reference.output.type;
    const size_t size = kiln_type_size(type);
    const uint64_t slack =
        type == KILN_F32 || type == KILN_F64
            ? 256
            : type == KILN_F16 || type == KILN_BF16 || kiln_type_is_quantised(type);
    const bool same =
        memcmp(reference.actual, reference.expected, (size_t)reference.output_bytes) == 0;
    for (size_t at = 0; !same && at < reference.output_bytes; at += size) {
        const uint64_t actual = kiln_load_le(reference.actual + at, (int)size);
        const uint64_t expected = kiln_load_le(reference.expected + at, (int)size);
        if ((actual > expected ? actual - expected : expected - actual) > slack) {
            return KILN_INVALID("its output is wrong at element %zu", at / size);
        }
    }
    return KILN_OK;
}

static kiln_status try_candidate(const struct destination *destination, kiln_bundle *bundle,
                                 const struct trial *trial, struct rig *rig, double *gbps)
{
    kiln_plan_info info;
    KILN_TRY(plan_rig(destination, bundle, trial, trial->tag, rig));
    KILN_TRY(kiln_plan_get_info(rig->plan, &info, sizeof info));
    if (strcmp(info.strategy, trial->strategy) != 0) {
        return KILN_OK;
    }
    KILN_TRY(share_tensor(reference.rig.output, &reference.output, rig->context, &rig->output));
    for (size_t at = 0; at < trial->input_count; at++) {
        KILN_TRY(share_tensor(reference.rig.inputs[at], &trial->inputs[at], rig->context,
                              &rig->inputs[at]));
    }
    double seconds = 0;
    KILN_TRY(run_and_read(rig, reference.actual));
    KILN_TRY(compare_with_reference());
    KILN_TRY(time_queued(rig->queue, run_rig, rig, &seconds));
    *gbps = (double)reference.traffic / seconds * 1e-9;
    return KILN_OK;
}

kiln_status trial_run(const struct destination *destination, kiln_bundle *bundle,
                      const struct trial *trial, double *gbps)
{
    struct rig rig = {0};
    *gbps = 0;
    KILN_TRY(prepare_reference(destination, bundle, *trial));
    const kiln_status status = try_candidate(destination, bundle, trial, &rig, gbps);
    // Closing a half-made rig passes null handles, which replace the message.
    char *message = format_text("%s", kiln_last_error());
    close_rig(&rig);
    kiln_set_error("%s", message);
    free(message);
    return status;
}

#include "support/check.h"

#include "engines/pad/reference.h"
#include "support/data.h"
#include "support/placed.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MAX_FAILURES = 20 };

// A test goes on after a wrong case, because the set of them says more than the first.
static void report(const call *self, const char *kernel, const char *complaint)
{
    static int failures;
    cr_expect_fail("%s\n  %s: %s", call_text(self), kernel, complaint);
    cr_assert(++failures < MAX_FAILURES, "too many failures");
}

kiln_plan *plan_call(const call *self)
{
    const kiln_op op = call_op(self);
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    call_input_descs(self, inputs);
    kiln_plan *plan = NULL;
    if (kiln_plan_create(fixture.context, &op, inputs, self->input_count, &self->output.desc,
                         &plan) != KILN_OK) {
        report(self, "no plan", kiln_last_error());
    }
    return plan;
}

kiln_plan_info info_of(const kiln_plan *plan)
{
    kiln_plan_info info;
    OK(kiln_plan_get_info(plan, &info, sizeof info));
    return info;
}

static bool matches(const kiln_desc *inferred, const kiln_desc *output)
{
    return inferred->type == output->type && inferred->rank == output->rank &&
           memcmp(inferred->shape, output->shape, (size_t)output->rank * sizeof(int64_t)) == 0;
}

static bool infers_output(const call *self, const kiln_bundle *bundle)
{
    const kiln_desc *output = &self->output.desc;
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    const size_t count = self->input_count;
    call_input_descs(self, inputs);
    kiln_op op = call_op(self);
    if (kiln_op_validate(bundle, &op, inputs, count, output) != KILN_OK) {
        return false;
    }
    if (count == 0 || op_is(&op, "copy")) {
        return true; // Only the output gives their shape.
    }
    kiln_desc inferred;
    op.output_type = output->type;
    return kiln_op_infer(bundle, &op, inputs, count, &inferred, sizeof inferred) == KILN_OK &&
           matches(&inferred, output) &&
           kiln_context_infer(fixture.context, &op, inputs, count, &inferred, sizeof inferred) ==
               KILN_OK &&
           matches(&inferred, output);
}

static void check_inference(const call *self)
{
    for (size_t i = 0; i < fixture.bundle_count; i++) {
        if (infers_output(self, fixture.bundles[i])) {
            return;
        }
    }
    report(self, "no bundle validates it and infers that output", kiln_last_error());
}

static bool holds_values(trial *outcome, value_list expected)
{
    array parts = *outcome->output;
    int64_t count = element_count(&parts.desc);
    if (parts.desc.type == KILN_C64) {
        parts.desc.type = KILN_F32;
        count *= 2;
    }
    for (int64_t i = 0; expected.count && i < count; i++) {
        const number actual = array_stored(&parts, i);
        const number wanted = expected.items[(size_t)i % expected.count];
        if (actual != wanted && !(isnan(actual) && isnan(wanted))) {
            snprintf(outcome->complaint, sizeof outcome->complaint,
                     "element %" PRId64 " is %.20Lg, not the given %.20Lg", i, actual, wanted);
            return false;
        }
    }
    return true;
}

// The operands of one run. fill_border's data counts as an input that is overwritten.
typedef struct staged_call {
    array data[KILN_MAX_INPUTS];
    placed places[KILN_MAX_INPUTS + 1];
    kiln_tensor *tensors[KILN_MAX_INPUTS];
    size_t data_count;
    size_t place_count;
    placed *output;
} staged_call;

static void stage(staged_call *staged, const call *self)
{
    const bool is_border = op_is(&self->op, "fill_border");
    staged->data_count = is_border ? 1 : self->input_count;
    staged->output = NULL;
    for (size_t i = 0; i < staged->data_count; i++) {
        const operand *source = is_border ? &self->output : &self->inputs[i];
        staged->data[i] = data_create(source);
        staged->places[i] = place(source, &staged->data[i]);
        staged->tensors[i] = staged->places[i].tensor;
        if (is_border || source == self->overwritten) {
            staged->output = &staged->places[i];
        }
    }
    staged->place_count = staged->data_count;
    if (!staged->output) {
        staged->output = &staged->places[staged->place_count++];
        *staged->output = place(&self->output, NULL);
    }
}

static void judge(const call *self, staged_call *staged, const char *kernel)
{
    trial outcome = {.op = call_op(self),
                     .inputs = staged->data,
                     .input_count = staged->data_count,
                     .exact_division = fixture.exact_division};
    if (op_is(&self->op, "fill_border")) {
        outcome.op = border_as_pad(&outcome.op, &self->output.desc);
        placed_widen(staged->output, outcome.op.before, outcome.op.after);
    }
    bool guards_intact = false;
    array result = placed_read(staged->output, &guards_intact);
    outcome.output = &result;
    if (!guards_intact) {
        report(self, kernel, "wrote outside the output");
    } else if (!holds_values(&outcome, self->output.values) || !reference_accepts(&outcome)) {
        report(self, kernel, outcome.complaint);
    }
    array_destroy(&result);
    for (size_t i = 0; i < staged->data_count; i++) {
        if (&staged->places[i] != staged->output && !placed_is_untouched(&staged->places[i])) {
            report(self, kernel, "changed an input");
        }
    }
}

void check_plan(const call *self, kiln_plan *plan)
{
    check_inference(self);
    staged_call staged;
    stage(&staged, self);
    const char *kernel = info_of(plan).kernel;
    if (kiln_plan_run(plan, fixture.queue, staged.tensors, self->input_count,
                      staged.output->tensor) == KILN_OK) {
        judge(self, &staged, kernel);
    } else {
        report(self, kernel, kiln_last_error());
    }
    for (size_t i = 0; i < staged.place_count; i++) {
        placed_destroy(&staged.places[i]);
    }
    for (size_t i = 0; i < staged.data_count; i++) {
        array_destroy(&staged.data[i]);
    }
}

void check_call(const call *self)
{
    kiln_plan *plan = plan_call(self);
    if (plan) {
        check_plan(self, plan);
        OK(kiln_plan_destroy(plan));
    }
}

void check_gives(call *self, kiln_type type, value_list expected)
{
    call_output(self, type)->values = expected;
    check_call(self);
}

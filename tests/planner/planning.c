#include "planner/planning.h"

#include "engines/table.h"
#include "support/random.h"

// Extents are drawn in a random order, so that any axis may be the long one.
static kiln_desc draw_shape(int64_t elements)
{
    kiln_desc desc = kiln_desc_make(KILN_NO_TYPE, 0, NULL);
    int32_t order[KILN_MAX_RANK];
    desc.rank = (int32_t)random_between(1, one_in(4) ? KILN_MAX_RANK : 3);
    desc.step = 1;
    random_order(order, desc.rank);
    for (int32_t at = 0; at < desc.rank; at++) {
        const bool takes_the_rest = at == desc.rank - 1 && one_in(2);
        const int64_t most = one_in(2) ? kiln_min(elements, 5) : elements;
        desc.shape[order[at]] = takes_the_rest ? elements : random_length(1, most);
        elements /= desc.shape[order[at]];
    }
    return desc;
}

static void draw_operands(const struct kiln_signature *signature, const kiln_desc *shape,
                          struct drawn_call *drawn)
{
    for (uint64_t rest = signature->inputs; rest != 0; rest >>= 8) {
        kiln_desc *input = &drawn->inputs[drawn->input_count++];
        *input = *shape;
        input->type = (kiln_type)(rest & 0xff);
        input->pad_after[shape->rank - 1] = one_in(6);
        for (int32_t axis = 0; drawn->input_count > 1 && axis < shape->rank; axis++) {
            input->shape[axis] = one_in(3) ? 1 : shape->shape[axis];
        }
    }
    drawn->output = *shape;
    drawn->output.type = (kiln_type)signature->output;
}

static void draw_border(const kiln_desc *shape, struct drawn_call *drawn)
{
    drawn->op.mode = (kiln_border_mode)random_between(KILN_BORDER_CONSTANT, KILN_BORDER_SYMMETRIC);
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        const int64_t most = kiln_min(shape->shape[axis] / 2, 3);
        drawn->op.before[axis] = drawn->output.pad_before[axis] = random_between(0, most);
        drawn->op.after[axis] = drawn->output.pad_after[axis] = random_between(0, most);
    }
}

void draw_call(const struct kiln_catalog *catalog, const struct kiln_signature *signature,
               int64_t elements, struct drawn_call *drawn)
{
    const struct kiln_op_record *record = kiln_catalog_op(catalog, signature->op);
    const kiln_desc shape = draw_shape(elements);
    *drawn = (struct drawn_call){.op = kiln_op_make(signature->op)};
    drawn->op.axes = drawn->axes;
    drawn->op.output_type = (kiln_type)signature->output;
    random_order(drawn->axes, shape.rank);
    draw_operands(signature, &shape, drawn);
    const struct kiln_op_rules *rules = kiln_rules_of(record, drawn->input_count);
    if (rules && kiln_option_find(rules->options, "axes")) {
        const bool takes_one = record->gives_index || strcmp(rules->name, "softmax") == 0;
        const bool takes_all = strcmp(rules->name, "permute") == 0;
        drawn->op.axis_count =
            takes_one ? 1 : (size_t)random_between(takes_all ? shape.rank : 1, shape.rank);
    }
    if (rules && kiln_option_find(rules->options, "before")) {
        draw_border(&shape, drawn);
    }
}

kiln_status plan_call(const kiln_bundle *bundle, uint32_t target, const struct drawn_call *drawn,
                      struct kiln_recipe *recipe)
{
    const kiln_desc *inputs[KILN_MAX_INPUTS] = {0};
    struct kiln_call call;
    for (size_t at = 0; at < drawn->input_count; at++) {
        inputs[at] = &drawn->inputs[at];
    }
    *recipe = (struct kiln_recipe){0};
    KILN_TRY(kiln_call_read(&call, &drawn->op, inputs, drawn->input_count,
                            drawn->input_count ? NULL : &drawn->output));
    KILN_TRY(kiln_call_resolve(&call, bundle));
    struct kiln_planner planner = {.call = &call,
                                   .catalog = &bundle->catalog,
                                   .targets = &(struct kiln_target_list){{target}, 1},
                                   .recipe = recipe,
                                   .compute_units = drawn->compute_units ? drawn->compute_units
                                                                         : random_length(1, 256),
                                   .max_elements = 1 << 30};
    return kiln_planner_serves(&planner) ? kiln_plan_call(&planner) : KILN_MISSING_KERNEL;
}

#include "check/draw.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "context/resolve.h"
#include "engines/list.h"
#include "engines/table.h"
#include "support/memory.h"

#include <stdlib.h>

enum { MOST_DRAWS = 20000 };

#define PICK(random, choices) (choices)[random_below(random, KILN_COUNT(choices))]

uint64_t random_below(uint64_t *state, uint64_t count)
{
    ++*state;
    return kiln_checksum(state, sizeof *state) % count;
}

static bool one_in(uint64_t *random, uint64_t count)
{
    return random_below(random, count) == 0;
}

static int32_t any_axis(uint64_t *random, int32_t rank)
{
    return (int32_t)random_below(random, (uint64_t)rank);
}

#define DECLARE(name) extern const struct kiln_reference kiln_##name##_reference;
#define ADDRESS(name) &kiln_##name##_reference,

KILN_EACH_ENGINE(DECLARE)

const struct kiln_reference *reference_for(const struct kiln_op_rules *rules)
{
    static const struct kiln_reference *const all[] = {KILN_EACH_ENGINE(ADDRESS) NULL};
    for (size_t engine = 0; all[engine]; engine++) {
        for (size_t at = 0; at < kiln_engines[engine]->rule_count; at++) {
            if (&kiln_engines[engine]->rules[at] == rules) {
                return all[engine];
            }
        }
    }
    return NULL;
}

// Extents on both sides of vectors, groups and tiles.
static kiln_desc draw_shape(uint64_t *random, int64_t most_elements)
{
    static const int32_t ranks[] = {1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 7, 8};
    static const int64_t small[] = {1, 2, 2, 3, 3, 3, 4, 4, 5, 7};
    static const int64_t others[] = {9,   16,  17,  20,  31,  33,   48,   64,   67,    104,
                                     136, 227, 256, 517, 640, 1031, 2048, 4099, 20011, 70001};
    for (;;) {
        kiln_desc desc = kiln_desc_make(KILN_NO_TYPE, PICK(random, ranks), NULL);
        const int32_t wide[] = {desc.rank - 1 - any_axis(random, kiln_min(desc.rank, 2)),
                                any_axis(random, desc.rank)};
        int64_t count = 1;
        for (int32_t axis = 0; axis < desc.rank; axis++) {
            desc.shape[axis] =
                axis == wide[0] || axis == wide[1] ? PICK(random, others) : PICK(random, small);
            count *= desc.shape[axis];
        }
        if (count <= most_elements) {
            return desc;
        }
    }
}

// Puts a batch axis in front.
static void enlarge(kiln_desc *desc, int64_t elements)
{
    for (int32_t axis = desc->rank++; axis > 0; axis--) {
        desc->shape[axis] = desc->shape[axis - 1];
        elements /= desc->shape[axis];
    }
    desc->shape[0] = kiln_max(elements, 1);
}

// Interleaved, transposed, with gaps between rows or elements, or mirrored.
static void draw_strides(uint64_t *random, kiln_desc *desc)
{
    if (desc->rank == 0) {
        return;
    }
    const int32_t innermost = one_in(random, 2) ? desc->rank - 1 : any_axis(random, desc->rank);
    int64_t stride = one_in(random, 8) ? 2 : 1;
    desc->strided = 1;
    desc->strides[innermost] = stride;
    stride *=
        desc->shape[innermost] + (one_in(random, 2) ? 1 + (int64_t)random_below(random, 4) : 0);
    for (int32_t axis = desc->rank - 1; axis >= 0; axis--) {
        if (axis != innermost) {
            desc->strides[axis] = stride;
            stride *= desc->shape[axis] + one_in(random, 5);
        }
    }
    desc->strides[any_axis(random, desc->rank)] *= one_in(random, 3) ? -1 : 1;
}

static kiln_desc typed(kiln_desc desc, kiln_type type)
{
    desc.type = type;
    desc.step = kiln_type_is_quantised(type) ? 0.125F : 0;
    desc.zero_point = type == KILN_QU8 ? 40 : kiln_type_is_quantised(type) ? -3 : 0;
    return desc;
}

// A subset, one axis, or an order of them all.
static size_t draw_axes(uint64_t *random, int32_t rank, int64_t *axes)
{
    const uint64_t form = random_below(random, 3);
    size_t count = 0;
    for (int32_t axis = 0; axis < rank; axis++) {
        if (form != 0 || one_in(random, 2)) {
            const size_t place = random_below(random, count + 1);
            axes[count++] = axes[place];
            axes[place] = axis;
        }
    }
    return form == 1 ? 1 : count;
}

static kiln_attr draw_attr(uint64_t *random, const struct kiln_option *option, int32_t rank,
                           int64_t *list)
{
    static const double ratios[][2] = {{1, 1}, {1, 1}, {1, 4}, {1, 255}};
    size_t words = 0;
    switch (option->kind) {
    case KILN_OPTION_AXES:
        return kiln_attr_ints(option->name, list, draw_axes(random, rank, list));
    case KILN_OPTION_SIZES:
        for (int32_t axis = 0; axis < rank; axis++) {
            list[axis] = one_in(random, 2) ? (int64_t)random_below(random, 6) : 0;
        }
        return kiln_attr_ints(option->name, list, (size_t)rank);
    case KILN_OPTION_RATIO:
        return kiln_attr_reals(option->name, PICK(random, ratios), 2);
    case KILN_OPTION_WORD:
        while (option->words[words]) {
            words++;
        }
        return kiln_attr_word(option->name,
                              option->words[random_below(random, kiln_max((int64_t)words, 1))]);
    default:
        return kiln_attr_int(option->name, (int64_t)random_below(
                                               random, option->kind == KILN_OPTION_FLAG ? 2 : 100));
    }
}

static void draw_op(uint64_t *random, const struct kiln_catalog *catalog,
                    const struct kiln_signature *signature, const struct kiln_op_rules *rules,
                    int32_t rank, struct drawn *drawn)
{
    kiln_op *op = &drawn->op;
    *op = kiln_op_make(signature->op);
    op->output_type = (kiln_type)signature->output;
    op->attrs = drawn->attrs;
    op->params = drawn->params;
    for (const struct kiln_option *row = rules->options; row && row->name;
         row++, op->attr_count++) {
        drawn->attrs[op->attr_count] = draw_attr(random, row, rank, drawn->lists[op->attr_count]);
    }
    for (uint32_t at = 0; at < signature->param_count; at++) {
        const struct kiln_param_record *param = &catalog->params[signature->first_param + at];
        if (!param->has_default || one_in(random, 2)) {
            drawn->params[op->param_count++] =
                (kiln_param){param->name, kiln_int(1 + (int64_t)random_below(random, 3))};
        }
    }
}

static void draw_inputs(uint64_t *random, const struct kiln_signature *signature,
                        const struct kiln_op_rules *rules, const kiln_desc *shape,
                        struct drawn *drawn)
{
    const size_t whole = drawn->call.input_count > 1 && one_in(random, 4);
    for (size_t at = 0; at < drawn->call.input_count; at++) {
        const kiln_type type = (kiln_type)(signature->inputs >> 8 * at & 0xff);
        kiln_desc *input = &drawn->descs[at + 1];
        drawn->inputs[at] = input;
        if (type == KILN_NO_TYPE) {
            *input = reference_for(rules)->extra_input(random_below(random, UINT64_MAX));
            continue;
        }
        *input = typed(*shape, type);
        const bool broadcasts = at != whole && one_in(random, 3);
        for (int32_t axis = 0; broadcasts && axis < input->rank; axis++) {
            input->shape[axis] = one_in(random, 2) ? 1 : input->shape[axis];
        }
        if (!drawn->is_plain && one_in(random, at == 0 ? 2 : 4)) {
            draw_strides(random, input);
        }
    }
}

static bool draw_output(const kiln_context *context, uint64_t *random,
                        const struct kiln_op_rules *rules, kiln_desc shape, struct drawn *drawn)
{
    kiln_desc *output = &drawn->descs[0];
    const size_t input_count = drawn->call.input_count;
    if (input_count > 0 && kiln_context_infer(context, &drawn->op, drawn->inputs, input_count,
                                              &shape, sizeof shape) != KILN_OK) {
        return false;
    }
    *output = typed(shape, drawn->op.output_type);
    drawn->is_in_place = rules->allows_in_place && input_count > 0 &&
                         output->type == drawn->descs[1].type && one_in(random, 8);
    if (drawn->is_in_place) {
        *output = drawn->descs[1];
    } else if (rules->writes_padding) {
        for (int32_t axis = 0; axis < output->rank; axis++) {
            output->pad_before[axis] = (int64_t)random_below(random, output->rank > 3 ? 2 : 6);
            output->pad_after[axis] = (int64_t)random_below(random, output->rank > 3 ? 2 : 6);
        }
    } else if (!drawn->is_plain && one_in(random, 2)) {
        draw_strides(random, output);
    }
    return true;
}

static bool draw_generated(const kiln_context *context, uint64_t *random,
                           const struct kiln_signature *signature,
                           const struct kiln_op_rules *rules, struct drawn *drawn)
{
    struct kiln_case_generator generator = {rules, random_below, random, drawn->descs + 1,
                                            0,     drawn->attrs, 0,      drawn->lists};
    reference_for(rules)->generate_case(&generator);
    drawn->op.attr_count = generator.attr_count;
    for (size_t at = 0; at < drawn->call.input_count; at++) {
        kiln_desc *input = &drawn->descs[at + 1];
        drawn->inputs[at] = input;
        *input = typed(at < generator.input_count ? *input : kiln_desc_make(KILN_NO_TYPE, 0, NULL),
                       (kiln_type)(signature->inputs >> 8 * at & 0xff));
    }
    if (!draw_output(context, random, rules, drawn->descs[1], drawn)) {
        return false;
    }
    for (size_t at = 0; at < drawn->call.input_count; at++) {
        kiln_desc *input = &drawn->descs[at + 1];
        for (; at >= generator.input_count && input->rank < drawn->descs->rank; input->rank++) {
            input->shape[input->rank] = one_in(random, 3) ? 1 : drawn->descs->shape[input->rank];
        }
        if (!drawn->is_plain && one_in(random, 4)) {
            draw_strides(random, input);
        }
    }
    return true;
}

static bool launches(const kiln_context *context, const struct kiln_kernel *kernel,
                     struct drawn *drawn)
{
    struct kiln_recipe recipe = {0};
    const struct kiln_loaded_bundle *loaded = NULL;
    if (kiln_call_read(&drawn->call, &drawn->op, drawn->inputs, drawn->call.input_count,
                       drawn->descs) != KILN_OK ||
        kiln_context_resolve(context, &drawn->call, &loaded) != KILN_OK) {
        return false;
    }
    struct kiln_planner planner = kiln_loaded_planner(context, loaded, &drawn->call);
    planner.recipe = &recipe;
    const bool is_planned = kiln_plan_call(&planner) == KILN_OK;
    bool found = false;
    for (size_t at = 0; is_planned && at < recipe.launch_count; at++) {
        found = found || recipe.launches[at].kernel == kernel;
    }
    kiln_recipe_free(&recipe);
    return found;
}

static bool draw_once(const kiln_context *context, const struct kiln_signature *signature,
                      int64_t large_bytes, bool prefers_plain, uint64_t *random,
                      struct drawn *drawn)
{
    static const int64_t sizes[] = {600, 4000, 4000, 30000, 30000, 150000};
    const struct kiln_catalog *catalog = &context->bundles->bundle->catalog;
    const struct kiln_op_record *record = kiln_catalog_op(catalog, signature->op);
    const struct kiln_op_rules *rules =
        kiln_rules_of(record, record->input_count + one_in(random, 4));
    const int64_t most_elements = large_bytes ? 150000 : PICK(random, sizes);
    kiln_desc shape = draw_shape(random, most_elements);
    if (!rules || rules->only_in_pipelines || (large_bytes && shape.rank > 2)) {
        return false;
    }
    if (large_bytes) {
        const kiln_type widest =
            (kiln_type)(signature->inputs ? signature->inputs & 0xff : signature->output);
        enlarge(&shape, large_bytes / 2 / kiln_max((int64_t)kiln_type_size(widest), 1));
    }
    *drawn = (struct drawn){.is_plain = large_bytes ? prefers_plain : one_in(random, 3),
                            .call.input_count = record->input_count + rules->extra_inputs};
    draw_op(random, catalog, signature, rules, shape.rank, drawn);
    if (reference_for(rules)->generate_case) {
        return draw_generated(context, random, signature, rules, drawn);
    }
    draw_inputs(random, signature, rules, &shape, drawn);
    struct kiln_geometry output;
    return draw_output(context, random, rules, shape, drawn) &&
           kiln_geometry_from(drawn->descs, &output) == KILN_OK &&
           (int64_t)output.layout.bytes <= (large_bytes ? large_bytes : 32 * most_elements) &&
           !(large_bytes && drawn->is_in_place);
}

bool draw_call(const kiln_context *context, const struct kiln_kernel *kernel, int64_t large_bytes,
               uint64_t *random, struct drawn *drawn)
{
    const struct kiln_catalog *catalog = &context->bundles->bundle->catalog;
    uint32_t *served = allocate_zeroed(catalog->count[KILN_SIGNATURES], sizeof *served);
    size_t count = 0;
    for (uint32_t at = 0; at < catalog->count[KILN_SIGNATURES]; at++) {
        served[count] = at;
        count += kiln_kernel_serves(kernel, &catalog->signatures[at]) &&
                 kiln_catalog_op(catalog, catalog->signatures[at].op);
    }
    bool found = false;
    for (int draws = 0; count > 0 && !found && draws < MOST_DRAWS; draws++) {
        const struct kiln_signature *signature =
            &catalog->signatures[served[random_below(random, count)]];
        // A timed call is dense, unless the kernel serves only views.
        found =
            draw_once(context, signature, large_bytes, draws < MOST_DRAWS / 10, random, drawn) &&
            launches(context, kernel, drawn);
    }
    free(served);
    return found;
}

static void format_operand(struct kiln_text *text, const char *before, const kiln_desc *desc)
{
    kiln_text_add(text, "%s%s %s", before, kiln_type_name(desc->type), KILN_SHAPE(*desc));
    if (desc->strided) {
        kiln_text_add(text, " with strides %s", kiln_format_list(desc->strides, desc->rank).text);
    }
}

char *format_call(const struct drawn *drawn)
{
    struct kiln_text text = {allocate_zeroed(1024, 1), 1024, 0};
    kiln_text_add(&text, "%s", drawn->op.name);
    for (size_t at = 0; at < drawn->call.input_count; at++) {
        format_operand(&text, at == 0 ? " of " : " and ", drawn->inputs[at]);
    }
    format_operand(&text, drawn->is_in_place ? " in place to " : " to ", drawn->descs);
    for (const kiln_attr *attr = drawn->attrs; attr < drawn->attrs + drawn->op.attr_count; attr++) {
        kiln_text_add(&text, ", %s ", attr->name);
        if (attr->kind == KILN_ATTR_INTS) {
            kiln_text_add(&text, "%s", kiln_format_list(attr->as.ints, (int32_t)attr->count).text);
        } else if (attr->kind == KILN_ATTR_REALS) {
            kiln_text_add(&text, "%g/%g", attr->as.reals[0], attr->as.reals[1]);
        } else if (attr->kind == KILN_ATTR_WORD) {
            kiln_text_add(&text, "%s", attr->as.word);
        } else {
            kiln_text_add(&text, "%d", (int)attr->as.number.as.i);
        }
    }
    return text.buffer;
}

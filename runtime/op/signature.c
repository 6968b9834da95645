#include "op/signature.h"

struct wanted {
    uint64_t inputs;
    kiln_type last_input; // For an op with no input, the output's type.
    kiln_type output;     // KILN_NO_TYPE means the default.
};

static const char *name_of(uint64_t type)
{
    const char *name = kiln_type_name((kiln_type)(type & 0xff));
    return name ? name : "?";
}

struct kiln_phrase kiln_format_signature(uint64_t inputs, uint32_t output)
{
    struct kiln_phrase phrase = {""};
    struct kiln_text text = {phrase.text, sizeof phrase.text, 0};
    for (; inputs != 0; inputs >>= 8) {
        kiln_text_add(&text, "%s%s", text.length ? "," : "", name_of(inputs));
    }
    if (output != KILN_NO_TYPE) {
        kiln_text_add(&text, "%s%s", text.length ? "->" : "", name_of(output));
    }
    return phrase;
}

// Whether the inputs are those that a bare type in a manifest stands for.
static bool is_uniform(const struct kiln_op_record *op, struct wanted wanted)
{
    uint64_t uniform = 0;
    for (uint32_t at = 0; at < op->input_count; at++) {
        uniform |= (uint64_t)(at < op->leading_bools ? KILN_BOOL : wanted.last_input) << 8 * at;
    }
    return uniform == wanted.inputs && op->type_mask >> wanted.last_input & 1;
}

static kiln_status missing(const struct kiln_call *call, const kiln_bundle *bundle,
                           const char *types)
{
    const char *name = call->record->name;
    const char *listed_by = call->rules->listed_by;
    char entry[256];
    struct kiln_text text = {entry, sizeof entry, 0};
    if (listed_by) {
        kiln_text_add(&text, "%s { ops = { \"%s\" },", listed_by, name);
    } else {
        kiln_text_add(&text, "%s {", name);
    }
    return KILN_FAIL(KILN_MISSING_KERNEL,
                     "%s has no kernel for %s on %s; add to the manifest: %s types = { \"%s\" } }",
                     bundle->name, name, types, entry, types);
}

static kiln_status explain_absence(const struct kiln_call *call, const kiln_bundle *bundle,
                                   struct wanted wanted, const char *offered)
{
    const struct kiln_op_record *op = call->record;
    const struct kiln_phrase asked = kiln_format_signature(wanted.inputs, wanted.output);
    if (!kiln_op_is_built_in(op)) {
        return KILN_FAIL(
            KILN_MISSING_KERNEL,
            "%s has no kernel for %s on %s, only on %s; declare it for those types in the manifest",
            bundle->name, op->name, asked.text, offered);
    }
    const uint32_t outputs = op->output_mask ? op->output_mask : 1U << wanted.last_input;
    // Where all outputs come together, one that is absent beside the others does not exist.
    const bool possible = call->rules->has_every_output
                              ? *offered == 0
                              : wanted.output == KILN_NO_TYPE || outputs >> wanted.output & 1;
    if (!is_uniform(op, wanted) || !possible) {
        return KILN_FAIL(KILN_UNSUPPORTED,
                         "%s does not take %s%s%s; the op cast converts between types", op->name,
                         asked.text, *offered ? "; it takes " : "", offered);
    }
    const bool chooses_output = (outputs & (outputs - 1)) != 0 && wanted.output != KILN_NO_TYPE;
    return missing(call, bundle, chooses_output ? asked.text : name_of(wanted.last_input));
}

static kiln_status read_wanted(const struct kiln_call *call, struct wanted *wanted)
{
    const struct kiln_op_record *op = call->record;
    const kiln_type asked = call->op.output_type;
    wanted->output = call->has_output ? call->operands[0].desc.type : asked;
    wanted->last_input = call->operands[op->input_count].desc.type;
    for (uint32_t at = 0; at < op->input_count; at++) {
        wanted->inputs |= (uint64_t)call->operands[at + 1].desc.type << 8 * at;
    }
    if (asked != KILN_NO_TYPE && kiln_type_size(asked) == 0) {
        return KILN_INVALID("%s: unknown output type %d", op->name, (int)asked);
    }
    if (asked != KILN_NO_TYPE && asked != wanted->output) {
        return KILN_INVALID("%s: the op asks for %s, but the output is %s", op->name,
                            name_of(asked), name_of(wanted->output));
    }
    if (op->needs_output && wanted->output == KILN_NO_TYPE) {
        return KILN_INVALID("%s needs an output type", op->name);
    }
    if (kiln_call_copies_bits(call) && wanted->output != KILN_NO_TYPE &&
        wanted->output != wanted->last_input) {
        return KILN_INVALID("%s: the output must have the input's type, %s, not %s", op->name,
                            name_of(wanted->last_input), name_of(wanted->output));
    }
    return KILN_OK;
}

kiln_status kiln_call_find_signature(struct kiln_call *call, const kiln_bundle *bundle)
{
    const struct kiln_op_record *op = call->record;
    struct wanted wanted = {0};
    KILN_TRY(read_wanted(call, &wanted));
    size_t count = 0;
    const struct kiln_signature *signatures =
        kiln_catalog_signatures(&bundle->catalog, op->name, &count);
    for (size_t at = 0; at < count; at++) {
        const struct kiln_signature *it = &signatures[at];
        if (it->inputs == wanted.inputs && kiln_type_size((kiln_type)it->output) > 0 &&
            (wanted.output == KILN_NO_TYPE ? it->is_default
                                           : it->output == (uint32_t)wanted.output)) {
            call->signature = it;
            return *it->family
                       ? KILN_OK
                       : missing(call, bundle, kiln_format_signature(it->inputs, it->output).text);
        }
    }
    char offered[512] = "";
    struct kiln_text text = {offered, sizeof offered, 0};
    for (size_t at = 0; at < count; at++) {
        if (!kiln_op_is_built_in(op) || signatures[at].inputs == wanted.inputs) {
            kiln_text_add(&text, "%s%s", text.length ? " or " : "",
                          kiln_format_signature(signatures[at].inputs, signatures[at].output).text);
        }
    }
    return explain_absence(call, bundle, wanted, offered);
}

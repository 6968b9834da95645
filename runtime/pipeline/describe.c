// Describes a bundle's ops and then its pipelines. Fused ops and the bodies of loops are left out.
#include "engines/table.h"
#include "op/signature.h"

#include <inttypes.h>
#include <kiln/describe.h>

// Parts are offered in order. It counts them, and keeps the one that is wanted.
struct listing {
    size_t wanted;
    kiln_op_info info;
    kiln_op_part part;
};

static void offer(struct listing *listing, kiln_op_part part, const char *values)
{
    if (listing->info.part_count++ == listing->wanted) {
        listing->part = (kiln_op_part){.kind = part.kind,
                                       .name = part.name ? part.name : "",
                                       .help = part.help ? part.help : "",
                                       .usual = part.usual ? part.usual : ""};
        kiln_text_add(&(struct kiln_text){listing->part.values, sizeof part.values, 0}, "%s",
                      values);
    }
}

static struct kiln_phrase format_param(const struct kiln_param_record *param)
{
    struct kiln_phrase phrase;
    struct kiln_text text = {phrase.text, sizeof phrase.text, 0};
    const kiln_type type = (kiln_type)param->type;
    const size_t unused_bits = 64 - 8 * kiln_type_size(type);
    const union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {param->default_bits};
    kiln_text_add(&text, "%s", unused_bits < 64 ? kiln_type_name(type) : "unknown");
    if (!param->has_default || unused_bits == 64) {
        return phrase;
    }
    if (type == KILN_F32 || type == KILN_F64) {
        kiln_text_add(&text, " = %.7g", type == KILN_F32 ? value.f32 : value.f64);
    } else if (kiln_type_holds(type, -1)) {
        kiln_text_add(&text, " = %" PRId64, (int64_t)(value.bits << unused_bits) >> unused_bits);
    } else {
        kiln_text_add(&text, " = %" PRIu64, value.bits << unused_bits >> unused_bits);
    }
    return phrase;
}

// `known` is a table whose rows were offered already.
static void list_options(struct listing *listing, const struct kiln_option *table,
                         const struct kiln_option *known)
{
    for (const struct kiln_option *row = table; row && row->name; row++) {
        if (!kiln_option_find(known, row->name)) {
            offer(listing, (kiln_op_part){KILN_OP_OPTION, row->name, row->help, row->usual, ""},
                  kiln_option_format_values(row).text);
        }
    }
}

static void list_op(struct listing *listing, const struct kiln_catalog *catalog,
                    const struct kiln_op_record *op)
{
    const struct kiln_op_rules *rules = kiln_rules_of(op, op->input_count);
    size_t count = 0;
    const struct kiln_signature *all = kiln_catalog_signatures(catalog, op->name, &count);
    const struct kiln_signature *typical = NULL;
    listing->info = (kiln_op_info){.name = op->name,
                                   .help = rules ? rules->help : "It needs a newer Kiln.",
                                   .is_built_in = kiln_op_is_built_in(op),
                                   .has_kernels = kiln_catalog_has_kernels(catalog, op)};
    for (uint32_t at = 0; at <= op->input_count; at++) {
        offer(listing,
              (kiln_op_part){.kind = at < op->input_count ? KILN_OP_INPUT : KILN_OP_OUTPUT}, "");
    }
    if (rules) {
        list_options(listing, rules->options, NULL);
        list_options(listing, kiln_rules_of(op, op->input_count + 1)->options, rules->options);
    }
    for (size_t at = 0; at < count; at++) {
        typical = *all[at].family && (!typical || all[at].output == KILN_F32) ? &all[at] : typical;
    }
    for (uint32_t at = 0; typical && at < typical->param_count; at++) {
        const struct kiln_param_record *param = &catalog->params[typical->first_param + at];
        offer(listing, (kiln_op_part){.kind = KILN_OP_PARAM, .name = param->name},
              format_param(param).text);
    }
    for (size_t at = 0; at < count; at++) {
        if (*all[at].family) {
            offer(listing, (kiln_op_part){.kind = KILN_OP_SIGNATURE, .help = all[at].declaration},
                  kiln_format_signature(all[at].inputs, all[at].output).text);
        }
    }
}

static void list_ports(struct listing *listing, const struct kiln_pipeline *pipeline)
{
    static const enum kiln_port_role roles[] = {
        [KILN_OP_INPUT] = KILN_PORT_INPUT,
        [KILN_OP_OUTPUT] = KILN_PORT_OUTPUT,
        [KILN_OP_OPTION] = KILN_PORT_SIZE,
        [KILN_OP_PARAM] = KILN_PORT_PARAM,
    };
    for (kiln_op_part_kind kind = KILN_OP_INPUT; kind <= KILN_OP_PARAM; kind++) {
        for (uint32_t at = 0; at < pipeline->port_count[roles[kind]]; at++) {
            const struct kiln_port *port = &pipeline->ports[roles[kind]][at];
            if (at == 0 || strcmp(port->name, port[-1].name) != 0) {
                offer(listing, (kiln_op_part){.kind = kind, .name = port->name, .help = port->help},
                      port->spelling);
            }
        }
    }
}

static struct kiln_phrase format_types(const struct kiln_pipeline *pipeline)
{
    uint64_t inputs = 0;
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_INPUT] && at < KILN_MAX_INPUTS;
         at++) {
        inputs |= (uint64_t)pipeline->ports[KILN_PORT_INPUT][at].type << 8 * at;
    }
    return kiln_format_signature(inputs, pipeline->port_count[KILN_PORT_OUTPUT]
                                             ? pipeline->ports[KILN_PORT_OUTPUT]->type
                                             : 0);
}

// Those of one name are adjacent. The first gives the ports, and each set of types a signature.
static kiln_status list_pipeline(struct listing *listing, const struct kiln_catalog *catalog,
                                 const struct kiln_pipeline_record *first)
{
    const struct kiln_pipeline_record *end = catalog->pipelines + catalog->count[KILN_PIPELINES];
    const bool has_forms =
        first->is_built_in || (first + 1 < end && strcmp(first[1].name, first->name) == 0);
    struct kiln_phrase last = {""};
    listing->info = (kiln_op_info){.name = first->name,
                                   .help = first->help,
                                   .is_built_in = first->is_built_in,
                                   .is_pipeline = 1,
                                   .has_kernels = 1};
    for (const struct kiln_pipeline_record *each = first;
         each < end && strcmp(each->name, first->name) == 0; each++) {
        struct kiln_pipeline pipeline;
        KILN_TRY(kiln_pipeline_open(catalog, each, &pipeline));
        if (each == first) {
            list_ports(listing, &pipeline);
        }
        const struct kiln_phrase types = format_types(&pipeline);
        if (has_forms && strcmp(types.text, last.text) != 0) {
            offer(listing, (kiln_op_part){.kind = KILN_OP_SIGNATURE}, types.text);
        }
        last = types;
    }
    return KILN_OK;
}

static bool starts_a_name(const struct kiln_catalog *catalog, uint32_t at)
{
    const struct kiln_pipeline_record *record = &catalog->pipelines[at];
    return !kiln_pipeline_is_body(record) &&
           (at == 0 || strcmp(record->name, record[-1].name) != 0);
}

static kiln_status list(const kiln_bundle *bundle, size_t op, struct listing *listing)
{
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    const struct kiln_catalog *catalog = &bundle->catalog;
    size_t rest = op;
    for (uint32_t at = 0; at < catalog->count[KILN_OPS]; at++) {
        if (!kiln_op_is_fused(&catalog->ops[at]) && rest-- == 0) {
            list_op(listing, catalog, &catalog->ops[at]);
            return KILN_OK;
        }
    }
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        if (starts_a_name(catalog, at) && rest-- == 0) {
            return list_pipeline(listing, catalog, &catalog->pipelines[at]);
        }
    }
    return KILN_INVALID("%s has no op number %zu", bundle->name, op);
}

kiln_status kiln_bundle_get_op_count(const kiln_bundle *bundle, size_t *count)
{
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    KILN_TRY(kiln_check_pointer(count, "the result pointer"));
    *count = 0;
    for (uint32_t at = 0; at < bundle->catalog.count[KILN_PIPELINES]; at++) {
        *count += starts_a_name(&bundle->catalog, at);
    }
    for (uint32_t at = 0; at < bundle->catalog.count[KILN_OPS]; at++) {
        *count += !kiln_op_is_fused(&bundle->catalog.ops[at]);
    }
    return KILN_OK;
}

kiln_status kiln_bundle_get_op(const kiln_bundle *bundle, size_t op, kiln_op_info *info,
                               size_t info_size)
{
    struct listing listing = {.wanted = SIZE_MAX};
    KILN_TRY(list(bundle, op, &listing));
    return kiln_write_struct(info, info_size, &listing.info, sizeof listing.info,
                             KILN_SIZE_THROUGH(kiln_op_info, part_count));
}

kiln_status kiln_bundle_get_op_part(const kiln_bundle *bundle, size_t op, size_t index,
                                    kiln_op_part *part, size_t part_size)
{
    struct listing listing = {.wanted = index};
    KILN_TRY(list(bundle, op, &listing));
    if (index >= listing.info.part_count) {
        return KILN_INVALID("%s has no part number %zu", listing.info.name, index);
    }
    return kiln_write_struct(part, part_size, &listing.part, sizeof listing.part,
                             KILN_SIZE_THROUGH(kiln_op_part, values));
}

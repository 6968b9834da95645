// The fields of every table, for the reader, the writer and the generator.
#include "base/object.h"
#include "bundle/catalog.h"

// A record's fields are stored in this order. Records never grow: add a table instead.
// clang-format off
#define FIELD(record, name) \
    {#name, _Generic(((struct record *)0)->name, uint32_t: KILN_FIELD_U32, \
                     uint64_t: KILN_FIELD_U64, const char *: KILN_FIELD_TEXT), \
     offsetof(struct record, name)}
#define SCHEMA(record, fields) {fields, KILN_COUNT(fields), sizeof(struct record)}
#define RANGE(part) \
    FIELD(kiln_pipeline_record, first[part]), FIELD(kiln_pipeline_record, count[part])
#define EXTENT(axis) FIELD(kiln_probe_record, shape[axis])
#define SUM(at) FIELD(kiln_answer_record, sums[at].bits)
// clang-format on

static const struct kiln_field op_fields[] = {
    FIELD(kiln_op_record, name),        FIELD(kiln_op_record, engine),
    FIELD(kiln_op_record, input_count), FIELD(kiln_op_record, leading_bools),
    FIELD(kiln_op_record, type_mask),   FIELD(kiln_op_record, output_mask),
    FIELD(kiln_op_record, scaled),      FIELD(kiln_op_record, needs_output),
    FIELD(kiln_op_record, gives_index), FIELD(kiln_op_record, needs_elements),
};
static const struct kiln_field signature_fields[] = {
    FIELD(kiln_signature, op),          FIELD(kiln_signature, inputs),
    FIELD(kiln_signature, output),      FIELD(kiln_signature, is_default),
    FIELD(kiln_signature, family),      FIELD(kiln_signature, finish),
    FIELD(kiln_signature, declaration), FIELD(kiln_signature, partial_bytes),
    FIELD(kiln_signature, first_param), FIELD(kiln_signature, param_count),
};
static const struct kiln_field param_fields[] = {
    FIELD(kiln_param_record, name),
    FIELD(kiln_param_record, type),
    FIELD(kiln_param_record, has_default),
    FIELD(kiln_param_record, default_bits),
};
static const struct kiln_field target_fields[] = {
    FIELD(kiln_target, kind),
    FIELD(kiln_target, profile),
};
static const struct kiln_field key_fields[] = {
    FIELD(kiln_key, target),
    FIELD(kiln_key, name),
    FIELD(kiln_key, value),
};
static const struct kiln_field program_fields[] = {
    FIELD(kiln_program, target),     FIELD(kiln_program, name),      FIELD(kiln_program, options),
    FIELD(kiln_program, origin),     FIELD(kiln_program, blob),      FIELD(kiln_program, group),
    FIELD(kiln_program, max_global), FIELD(kiln_program, needs_f64),
};
static const struct kiln_field kernel_fields[] = {
    FIELD(kiln_kernel, target),   FIELD(kiln_kernel, name),         FIELD(kiln_kernel, strategy),
    FIELD(kiln_kernel, revision), FIELD(kiln_kernel, program),      FIELD(kiln_kernel, lanes),
    FIELD(kiln_kernel, run),      FIELD(kiln_kernel, unroll),       FIELD(kiln_kernel, tile),
    FIELD(kiln_kernel, waves),    FIELD(kiln_kernel, stream_bytes), FIELD(kiln_kernel, for_cpu),
};
static const struct kiln_field blob_fields[] = {
    FIELD(kiln_blob, kind),        FIELD(kiln_blob, codec), FIELD(kiln_blob, offset),
    FIELD(kiln_blob, stored_size), FIELD(kiln_blob, size),  FIELD(kiln_blob, checksum),
};
static const struct kiln_field pipeline_fields[] = {
    FIELD(kiln_pipeline_record, name),
    FIELD(kiln_pipeline_record, help),
    FIELD(kiln_pipeline_record, declaration),
    FIELD(kiln_pipeline_record, is_built_in),
    RANGE(KILN_PART_PORTS),
    RANGE(KILN_PART_SIZES),
    RANGE(KILN_PART_NODES),
    RANGE(KILN_PART_ATTRIBUTES),
    RANGE(KILN_PART_ITEMS),
    RANGE(KILN_PART_PIECES),
};
static const struct kiln_field port_fields[] = {
    FIELD(kiln_port, role),
    FIELD(kiln_port, name),
    FIELD(kiln_port, spelling),
    FIELD(kiln_port, help),
    FIELD(kiln_port, words),
    FIELD(kiln_port, allowed),
    FIELD(kiln_port, type),
    FIELD(kiln_port, number),
    FIELD(kiln_port, first_item),
    FIELD(kiln_port, item_count),
    FIELD(kiln_port, has_leading_axes),
    FIELD(kiln_port, has_default),
    FIELD(kiln_port, default_bits),
};
static const struct kiln_field size_fields[] = {
    FIELD(kiln_size_record, kind),
    FIELD(kiln_size_record, name),
    FIELD(kiln_size_record, left),
    FIELD(kiln_size_record, right),
};
static const struct kiln_field node_fields[] = {
    FIELD(kiln_node_record, kind),
    FIELD(kiln_node_record, op),
    FIELD(kiln_node_record, label),
    FIELD(kiln_node_record, origin),
    FIELD(kiln_node_record, type),
    FIELD(kiln_node_record, step_bits),
    FIELD(kiln_node_record, zero_point),
    FIELD(kiln_node_record, layout),
    FIELD(kiln_node_record, first_item),
    FIELD(kiln_node_record, item_count),
    FIELD(kiln_node_record, first_attribute),
    FIELD(kiln_node_record, attribute_count),
    FIELD(kiln_node_record, first_piece),
    FIELD(kiln_node_record, piece_count),
};
static const struct kiln_field attribute_fields[] = {
    FIELD(kiln_attribute_record, name),       FIELD(kiln_attribute_record, is_param),
    FIELD(kiln_attribute_record, kind),       FIELD(kiln_attribute_record, word),
    FIELD(kiln_attribute_record, first_item), FIELD(kiln_attribute_record, item_count),
};
static const struct kiln_field item_fields[] = {
    FIELD(kiln_item, value),
};
static const struct kiln_field piece_fields[] = {
    FIELD(kiln_piece, blob),
};
static const struct kiln_field cost_fields[] = {
    FIELD(kiln_cost_record, kernel),
    FIELD(kiln_cost_record, cost),
    FIELD(kiln_cost_record, value),
};
static const struct kiln_field probe_fields[] = {
    FIELD(kiln_probe_record, pipeline),
    FIELD(kiln_probe_record, role),
    FIELD(kiln_probe_record, name),
    FIELD(kiln_probe_record, word),
    FIELD(kiln_probe_record, type),
    FIELD(kiln_probe_record, rank),
    EXTENT(0),
    EXTENT(1),
    EXTENT(2),
    EXTENT(3),
    EXTENT(4),
    EXTENT(5),
    EXTENT(6),
    EXTENT(7),
    FIELD(kiln_probe_record, seed),
    FIELD(kiln_probe_record, least.bits),
    FIELD(kiln_probe_record, most.bits),
};
static const struct kiln_field answer_fields[] = {
    FIELD(kiln_answer_record, pipeline),
    FIELD(kiln_answer_record, name),
    FIELD(kiln_answer_record, step),
    FIELD(kiln_answer_record, count),
    FIELD(kiln_answer_record, not_finite),
    FIELD(kiln_answer_record, norm.bits),
    FIELD(kiln_answer_record, tolerance.bits),
    SUM(0),
    SUM(1),
    SUM(2),
    SUM(3),
    SUM(4),
    SUM(5),
    SUM(6),
    SUM(7),
    SUM(8),
    SUM(9),
    SUM(10),
    SUM(11),
    SUM(12),
    SUM(13),
    SUM(14),
    SUM(15),
};

const struct kiln_schema kiln_schemas[KILN_TABLE_COUNT] = {
    [KILN_OPS] = SCHEMA(kiln_op_record, op_fields),
    [KILN_SIGNATURES] = SCHEMA(kiln_signature, signature_fields),
    [KILN_PARAMS] = SCHEMA(kiln_param_record, param_fields),
    [KILN_TARGETS] = SCHEMA(kiln_target, target_fields),
    [KILN_KEYS] = SCHEMA(kiln_key, key_fields),
    [KILN_PROGRAMS] = SCHEMA(kiln_program, program_fields),
    [KILN_KERNELS] = SCHEMA(kiln_kernel, kernel_fields),
    [KILN_BLOBS] = SCHEMA(kiln_blob, blob_fields),
    [KILN_PIPELINES] = SCHEMA(kiln_pipeline_record, pipeline_fields),
    [KILN_PORTS] = SCHEMA(kiln_port, port_fields),
    [KILN_SIZES] = SCHEMA(kiln_size_record, size_fields),
    [KILN_NODES] = SCHEMA(kiln_node_record, node_fields),
    [KILN_ATTRIBUTES] = SCHEMA(kiln_attribute_record, attribute_fields),
    [KILN_ITEMS] = SCHEMA(kiln_item, item_fields),
    [KILN_PIECES] = SCHEMA(kiln_piece, piece_fields),
    [KILN_COSTS] = SCHEMA(kiln_cost_record, cost_fields),
    [KILN_PROBES] = SCHEMA(kiln_probe_record, probe_fields),
    [KILN_ANSWERS] = SCHEMA(kiln_answer_record, answer_fields),
};

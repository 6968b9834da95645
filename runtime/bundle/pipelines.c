#include "bundle/catalog.h"

#include "base/text.h"

#include <inttypes.h>

const struct kiln_pipeline_record *kiln_catalog_pipeline(const struct kiln_catalog *catalog,
                                                         const char *name)
{
    const struct kiln_pipeline_record *similar = NULL;
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        const struct kiln_pipeline_record *each = &catalog->pipelines[at];
        if (strcmp(each->name, name) == 0) {
            return each;
        }
        similar = !similar && kiln_same_word(each->name, name) ? each : similar;
    }
    return kiln_catalog_op(catalog, name) ? NULL : similar;
}

static bool has_rows(const struct kiln_pipeline *pipeline, enum kiln_part part, uint64_t first,
                     uint64_t count)
{
    return first + count <= pipeline->record->count[part];
}

static bool has_items_below(const struct kiln_pipeline *pipeline, uint32_t first, uint32_t count,
                            uint64_t limit)
{
    bool has = has_rows(pipeline, KILN_PART_ITEMS, first, count);
    for (uint32_t at = 0; has && at < count; at++) {
        has = pipeline->items[first + at].value < limit;
    }
    return has;
}

static bool port_is_sound(const struct kiln_pipeline *pipeline, const struct kiln_port *port)
{
    const uint32_t *count = pipeline->record->count;
    const bool is_typed = kiln_type_size((kiln_type)port->type) > 0;
    const bool has_axes =
        port->item_count <= KILN_MAX_RANK &&
        has_items_below(pipeline, port->first_item, port->item_count, count[KILN_PART_SIZES]);
    switch (port->role) {
    case KILN_PORT_INPUT:
        return is_typed && has_axes;
    case KILN_PORT_OUTPUT:
        return has_axes && port->number < kiln_value_count(pipeline);
    case KILN_PORT_SIZE:
        return port->number < count[KILN_PART_SIZES];
    default:
        return is_typed;
    }
}

// Once the outputs are counted.
static bool kind_is_sound(const struct kiln_pipeline *pipeline, const struct kiln_port *input)
{
    const uint32_t growing = input->growing_axes;
    const bool has_output = input->number < pipeline->port_count[KILN_PORT_OUTPUT];
    if (input->input_kind != KILN_INPUT_PLAIN &&
        (input->has_leading_axes || growing >> input->item_count ||
         pipeline->port_count[KILN_PORT_OUTPUT] == 0)) {
        return false;
    }
    switch (input->input_kind) {
    case KILN_INPUT_PLAIN:
    case KILN_INPUT_KEPT:
        return true;
    case KILN_INPUT_MASK:
    case KILN_INPUT_POSITIONS:
        return input->item_count > 0 && input->number < pipeline->record->count[KILN_PART_SIZES];
    case KILN_INPUT_RECURRENT:
        return has_output;
    case KILN_INPUT_CACHE:
        return has_output && __builtin_popcount(growing) == 1 &&
               (!input->cache_flags || pipeline->ports[KILN_PORT_OUTPUT][input->number].growth <
                                           pipeline->record->count[KILN_PART_SIZES]);
    default:
        return false;
    }
}

static bool find_ports(const struct kiln_port *ports, struct kiln_pipeline *pipeline)
{
    const struct kiln_port *end = ports + pipeline->record->count[KILN_PART_PORTS];
    bool sound = true;
    for (uint32_t role = 0; role < KILN_PORT_ROLES; role++) {
        pipeline->ports[role] = ports;
        for (; sound && ports < end && ports->role == role; ports++) {
            sound =
                port_is_sound(pipeline, ports) && ++pipeline->port_count[role] <= KILN_MAX_PORTS;
        }
    }
    for (uint32_t at = 0; sound && at < pipeline->port_count[KILN_PORT_INPUT]; at++) {
        sound = kind_is_sound(pipeline, &pipeline->ports[KILN_PORT_INPUT][at]);
    }
    return sound && ports == end;
}

static bool attribute_is_sound(const struct kiln_pipeline *pipeline,
                               const struct kiln_attribute_record *it)
{
    if (it->kind == KILN_ATTRIBUTE_SIZES) {
        return !it->is_param && has_items_below(pipeline, it->first_item, it->item_count,
                                                pipeline->record->count[KILN_PART_SIZES]);
    }
    if (it->kind == KILN_ATTRIBUTE_WORD || it->kind == KILN_ATTRIBUTE_METADATA ||
        it->kind == KILN_ATTRIBUTE_REALS) {
        return !it->is_param && has_rows(pipeline, KILN_PART_ITEMS, it->first_item, it->item_count);
    }
    if (it->kind == KILN_ATTRIBUTE_SIZE || it->kind == KILN_ATTRIBUTE_REAL_SIZE) {
        return has_items_below(pipeline, it->first_item, 1,
                               pipeline->record->count[KILN_PART_SIZES]);
    }
    if (it->kind == KILN_ATTRIBUTE_PARAM) {
        return it->is_param &&
               has_items_below(pipeline, it->first_item, 1, pipeline->port_count[KILN_PORT_PARAM]);
    }
    return it->kind < KILN_ATTRIBUTE_KINDS &&
           has_rows(pipeline, KILN_PART_ITEMS, it->first_item, 1);
}

static bool node_is_sound(const struct kiln_pipeline *pipeline, uint32_t number)
{
    const struct kiln_node_record *node = &pipeline->nodes[number];
    return node->kind < KILN_NODE_KINDS &&
           (node->kind != KILN_NODE_EXTRA_OUTPUT || node->item_count == 1) &&
           has_items_below(pipeline, node->first_item, node->item_count,
                           pipeline->port_count[KILN_PORT_INPUT] + number) &&
           has_rows(pipeline, KILN_PART_ATTRIBUTES, node->first_attribute, node->attribute_count) &&
           has_rows(pipeline, KILN_PART_PIECES, node->first_piece, node->piece_count);
}

static bool size_is_sound(const struct kiln_pipeline *pipeline, uint32_t row)
{
    const struct kiln_size_record *size = &pipeline->sizes[row];
    switch (size->kind) {
    case KILN_SIZE_NUMBER:
    case KILN_SIZE_NAMED:
        return true;
    case KILN_SIZE_NODE_CHECK:
        return size->left < row && size->right < kiln_value_count(pipeline);
    case KILN_SIZE_READ:
    case KILN_SIZE_EXTENT:
        return size->left < kiln_value_count(pipeline);
    default:
        return size->kind < KILN_SIZE_KINDS && size->left < row && size->right < row;
    }
}

static bool read_rows(struct kiln_pipeline *pipeline)
{
    const uint32_t *count = pipeline->record->count;
    bool sound = count[KILN_PART_NODES] <= KILN_MAX_NODES;
    for (uint32_t at = 0; sound && at < count[KILN_PART_SIZES]; at++) {
        sound = size_is_sound(pipeline, at);
        pipeline->has_branches |= pipeline->sizes[at].kind >= KILN_SIZE_GATE;
        pipeline->has_segments |= pipeline->sizes[at].kind >= KILN_SIZE_READ;
    }
    for (uint32_t at = 0; sound && at < count[KILN_PART_ATTRIBUTES]; at++) {
        sound = attribute_is_sound(pipeline, &pipeline->attributes[at]);
    }
    for (uint32_t at = 0; sound && at < count[KILN_PART_NODES]; at++) {
        sound = node_is_sound(pipeline, at);
        pipeline->has_segments |= pipeline->nodes[at].kind >= KILN_NODE_LOOP;
    }
    return sound;
}

// A table that has no rows has no address.
#define ROWS(table, part) (catalog->table ? catalog->table + record->first[part] : NULL)

kiln_status kiln_pipeline_open(const struct kiln_catalog *catalog,
                               const struct kiln_pipeline_record *record,
                               struct kiln_pipeline *pipeline)
{
    *pipeline = (struct kiln_pipeline){.record = record,
                                       .sizes = ROWS(sizes, KILN_PART_SIZES),
                                       .nodes = ROWS(nodes, KILN_PART_NODES),
                                       .attributes = ROWS(attributes, KILN_PART_ATTRIBUTES),
                                       .items = ROWS(items, KILN_PART_ITEMS),
                                       .pieces = ROWS(pieces, KILN_PART_PIECES)};
    return catalog->ports && find_ports(ROWS(ports, KILN_PART_PORTS), pipeline) &&
                   read_rows(pipeline)
               ? KILN_OK
               : KILN_FAIL(KILN_BAD_BUNDLE, "the pipeline %s is damaged, or needs a newer Kiln",
                           record->name);
}

uint64_t kiln_constant_bytes(const struct kiln_catalog *catalog,
                             const struct kiln_pipeline *pipeline,
                             const struct kiln_node_record *node)
{
    uint64_t bytes = 0;
    for (uint32_t at = 0; at < node->piece_count; at++) {
        bytes += catalog->blobs[pipeline->pieces[node->first_piece + at].blob].size;
    }
    return bytes;
}

kiln_status kiln_check_capacity(int64_t length, int64_t capacity)
{
    return length <= capacity ? KILN_OK
                              : KILN_INVALID("the cache would have %" PRId64
                                             " positions, but the runner's capacity is %" PRId64,
                                             length, capacity);
}

size_t kiln_metadata_count(const struct kiln_pipeline *pipeline)
{
    size_t count = 0;
    while (count < pipeline->record->count[KILN_PART_ATTRIBUTES] &&
           pipeline->attributes[count].kind == KILN_ATTRIBUTE_METADATA) {
        count++;
    }
    return count;
}

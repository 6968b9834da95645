// The records of a bundle's pipelines. docs/format.md describes them on disk.
#ifndef KILN_BUNDLE_PIPELINES_H
#define KILN_BUNDLE_PIPELINES_H

#include "base/error.h"

#include <kiln/runner.h>
#include <stdbool.h>
#include <stdint.h>

// Bundles store the numbers of every enum here, so they never change.

enum { KILN_MAX_NODES = 1 << 20, KILN_PIECE_BYTES = 8 << 20 };

// A pipeline owns a range of rows in each of these tables. Its rows count from the start of their
// range when they refer to each other, so a merge copies them unchanged.
enum kiln_part {
    KILN_PART_PORTS,
    KILN_PART_SIZES,
    KILN_PART_NODES,
    KILN_PART_ATTRIBUTES,
    KILN_PART_ITEMS,
    KILN_PART_PIECES,
    KILN_PART_COUNT,
};

// Several may share a name. A call takes the first that fits it.
struct kiln_pipeline_record {
    const char *name;
    const char *help;
    const char *declaration; // The manifest line that brings it in.
    uint32_t is_built_in;
    uint32_t first[KILN_PART_COUNT];
    uint32_t count[KILN_PART_COUNT];
};

// The body of a loop. Its help is the name of the pipeline that users know.
static inline bool kiln_pipeline_is_body(const struct kiln_pipeline_record *record)
{
    return *record->name == '_';
}

// One that a user declared, and can run.
static inline bool kiln_pipeline_is_own(const struct kiln_pipeline_record *record)
{
    return !record->is_built_in && !kiln_pipeline_is_body(record);
}

static inline const char *kiln_pipeline_title(const struct kiln_pipeline_record *record)
{
    return kiln_pipeline_is_body(record) ? record->help : record->name;
}

// A pipeline's ports are sorted by role.
enum kiln_port_role {
    KILN_PORT_INPUT,
    KILN_PORT_OUTPUT,
    KILN_PORT_PARAM,
    KILN_PORT_SIZE, // One that the caller gives as an attribute.
    KILN_PORT_ROLES,
};

// gen/lua/pipeline/lengths.lua says what a cache with these flags allows.
enum { KILN_TAKES_ANY_LENGTH = 1, KILN_TAKES_PIECES = 2, KILN_COUNTS_MASK = 4 };

// In a parameter's `has_default`: each run that is not given it draws it at random, or takes the
// count of the runs before it.
enum { KILN_IS_RANDOM = 2, KILN_IS_COUNTED = 4, KILN_IS_DRAWN = KILN_IS_RANDOM | KILN_IS_COUNTED };

// Values are numbered: first the inputs, then each node's result.
struct kiln_port {
    uint32_t role;
    const char *name;
    const char *spelling; // As the manifest has it, such as "u8 frame[h, w, 3]".
    const char *help;
    // If a size is given as a word, those that it may be, with spaces between. For an input or an
    // output, the alias that a runner knows it by, or empty.
    const char *words;
    union {
        uint32_t allowed; // If not 0, a size must be k - 8 for one of its bits k.
        // Bit k: a run may change a state's extent along axis k, or the pieces of a run join an
        // output along it.
        uint32_t growing_axes;
    };
    uint32_t type; // A size's is u64, i64 if it may be negative, or f64 for a term of a fraction.
    // An output's value, or a size's row. For a cache or a recurrent state, the output that
    // replaces it. For a mask or positions, the row that counts a run's new positions.
    uint32_t number;
    uint32_t first_item; // An input's or an output's last axes, as rows of sizes.
    uint32_t item_count;
    uint32_t has_leading_axes; // Any number of axes may come before those.
    union {
        uint32_t has_default;
        uint32_t cache_flags;
    };
    union {
        uint64_t default_bits;
        uint64_t input_kind; // A kiln_input_kind.
        uint64_t growth;     // In an output, if the caches have flags: the row of new positions.
    };
};

// What users call an input or an output.
static inline const char *kiln_port_alias(const struct kiln_port *port)
{
    return *port->words ? port->words : port->name;
}

static inline int32_t kiln_cache_axis(const struct kiln_port *cache)
{
    return __builtin_ctz(cache->growing_axes);
}

kiln_status kiln_check_capacity(int64_t length, int64_t capacity);

enum kiln_size_kind {
    KILN_SIZE_NUMBER, // It is `left`.
    KILN_SIZE_NAMED,  // An input's shape or an attribute gives it.
    KILN_SIZE_ADD,    // These combine two earlier rows.
    KILN_SIZE_MULTIPLY,
    KILN_SIZE_DIVIDE, // Rounds down.
    KILN_SIZE_MIN,
    KILN_SIZE_MAX,
    KILN_SIZE_BROADCAST, // The right one if the left is 1, or else the left.
    KILN_SIZE_CHECK,     // The left one must not be negative. `name` says what is wrong if it is.
                         // `right` is 1 if it waits for the true lengths of the caches.
    KILN_SIZE_SITE,      // The row's own address, by which a kernel names a node in a kiln_fault.

    // A real row holds the bits of a double.
    KILN_SIZE_TO_REAL,  // From the left one, which is whole.
    KILN_SIZE_TRUNCATE, // Back to a whole one.
    KILN_SIZE_TO_F32,   // Rounds a real.
    KILN_SIZE_REAL_ADD,
    KILN_SIZE_REAL_MULTIPLY,
    KILN_SIZE_REAL_DIVIDE,
    KILN_SIZE_REAL_MAX,
    KILN_SIZE_SQRT,
    KILN_SIZE_FLOOR,

    KILN_SIZE_GATE,       // 0 if the left one is, whatever the right one is. Otherwise that.
    KILN_SIZE_NODE_CHECK, // A check that is made only if the value `right` is computed.
    KILN_SIZE_READ,       // Element `right` of the value `left`. `name` is the reader's label.
    KILN_SIZE_EXTENT,     // Axis `right` of the value `left`, which a loop carries or gives.
    KILN_SIZE_KINDS,
};

// What templates/library/report_index.cl writes.
struct kiln_fault {
    int64_t is_set;
    int64_t site;
    int64_t index;
    int64_t extent;
};

struct kiln_size_record {
    uint32_t kind;
    const char *name;
    uint64_t left;
    uint64_t right;
};

enum kiln_node_kind {
    KILN_NODE_BUILT_IN,
    KILN_NODE_OWN, // A user's op, or one that the generator fused.
    KILN_NODE_VIEW,
    KILN_NODE_CONSTANT,     // Its one attribute is its shape.
    KILN_NODE_EXTRA_OUTPUT, // A further result of the op before it. Its attributes are the number
                            // of that result's last axes to drop, and the extents to put in their
                            // place.
    KILN_NODE_FAULT,        // The run's kiln_fault, as four i64.
    KILN_NODE_LOOP,         // Its op is the pipeline of its body. Its results follow it.
    KILN_NODE_LOOP_RESULT,  // A stacked one's attribute has its later extents, for no trips.
    KILN_NODE_KINDS,
};

// A loop's attributes are two lists of sizes: its counts, and the values of its body's sizes.
enum { KILN_LOOP_COUNTS, KILN_LOOP_SIZES };

// The most trips, the number of carried values, and the body's row that ends the loop if it is 0,
// or -1.
enum { KILN_LOOP_TRIPS, KILN_LOOP_CARRIED, KILN_LOOP_GOES_ON, KILN_LOOP_COUNT_ITEMS };

struct kiln_node_record {
    uint32_t kind;
    const char *op;
    const char *label;
    const char *origin; // Such as "app.lua:12".
    uint32_t type;      // Of its result.
    uint32_t step_bits; // A quantised result's scale as an f32, or 0 to take the input's.
    uint32_t zero_point;

    // Its layout, with four bits for each axis. The lowest bits name the axis that is innermost in
    // memory, counted from 1. So 0x132 puts axis 1 innermost, then 2, then 0. 0 is row-major.
    uint32_t layout;

    uint32_t first_item; // The values that it reads.
    uint32_t item_count;
    uint32_t first_attribute;
    uint32_t attribute_count;
    uint32_t first_piece; // A constant's bytes.
    uint32_t piece_count;
};

// What an attribute's items are. The first four are those of kiln_scalar_kind, and hold its bits.
enum kiln_attribute_kind {
    KILN_ATTRIBUTE_WORD = 4,  // It has none.
    KILN_ATTRIBUTE_SIZE,      // One row of sizes.
    KILN_ATTRIBUTE_SIZES,     // A list of them.
    KILN_ATTRIBUTE_REALS,     // The bits of doubles.
    KILN_ATTRIBUTE_PARAM,     // The number of one of the pipeline's parameters.
    KILN_ATTRIBUTE_REAL_SIZE, // One real row of sizes.
    KILN_ATTRIBUTE_METADATA,  // Not a node's: the pipeline's key and value, as a name and a word.
    KILN_ATTRIBUTE_KINDS,
};

// A value for an option or a parameter of a node's op.
struct kiln_attribute_record {
    const char *name;
    uint32_t is_param;
    uint32_t kind;
    const char *word;
    uint32_t first_item;
    uint32_t item_count;
};

// How many of its items are rows of sizes.
static inline uint32_t kiln_attribute_size_count(const struct kiln_attribute_record *it)
{
    return it->kind == KILN_ATTRIBUTE_SIZES
               ? it->item_count
               : it->kind == KILN_ATTRIBUTE_SIZE || it->kind == KILN_ATTRIBUTE_REAL_SIZE;
}

struct kiln_item {
    uint64_t value;
};

// Constants are stored in pieces of KILN_PIECE_BYTES at most, so that loading needs little memory.
struct kiln_piece {
    uint32_t blob;
};

// One pipeline's rows.
struct kiln_pipeline {
    const struct kiln_pipeline_record *record;
    const struct kiln_port *ports[KILN_PORT_ROLES];
    uint32_t port_count[KILN_PORT_ROLES];
    const struct kiln_size_record *sizes;
    const struct kiln_node_record *nodes;
    const struct kiln_attribute_record *attributes;
    const struct kiln_item *items;
    const struct kiln_piece *pieces;
    bool has_segments; // It reads sizes from the device, or loops.
    bool has_branches; // Some of its sizes and checks count only for the nodes that are computed.
};

static inline uint32_t kiln_value_count(const struct kiln_pipeline *pipeline)
{
    return pipeline->port_count[KILN_PORT_INPUT] + pipeline->record->count[KILN_PART_NODES];
}

static inline uint32_t kiln_node_input_number(const struct kiln_pipeline *pipeline,
                                              const struct kiln_node_record *node, uint32_t input)
{
    return (uint32_t)pipeline->items[node->first_item + input].value;
}

// The row of sizes for one of the port's last axes.
static inline uint64_t kiln_port_axis(const struct kiln_pipeline *pipeline,
                                      const struct kiln_port *port, uint32_t axis)
{
    return pipeline->items[port->first_item + axis].value;
}

struct kiln_catalog;

// The pipeline of that name or, failing that, of that name in another letter case. Null if there is
// none.
const struct kiln_pipeline_record *kiln_catalog_pipeline(const struct kiln_catalog *catalog,
                                                         const char *name);

// Finds a pipeline's rows, and checks that each refers only to rows that exist. It is checked when
// it is used, so one from a later release affects only its own calls.
kiln_status kiln_pipeline_open(const struct kiln_catalog *catalog,
                               const struct kiln_pipeline_record *record,
                               struct kiln_pipeline *pipeline);

// A pipeline's metadata is its first attributes.
size_t kiln_metadata_count(const struct kiln_pipeline *pipeline);

uint64_t kiln_constant_bytes(const struct kiln_catalog *catalog,
                             const struct kiln_pipeline *pipeline,
                             const struct kiln_node_record *node);

// The sizes in one of a node's attributes. 0 if it has no such attribute.
static inline uint32_t kiln_node_size_count(const struct kiln_pipeline *pipeline,
                                            const struct kiln_node_record *node, uint32_t attribute)
{
    return attribute < node->attribute_count
               ? kiln_attribute_size_count(&pipeline->attributes[node->first_attribute + attribute])
               : 0;
}

static inline uint64_t kiln_node_size_row(const struct kiln_pipeline *pipeline,
                                          const struct kiln_node_record *node, uint32_t attribute,
                                          uint32_t item)
{
    const uint32_t first = pipeline->attributes[node->first_attribute + attribute].first_item;
    return pipeline->items[first + item].value;
}

#endif

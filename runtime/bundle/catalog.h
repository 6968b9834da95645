// A bundle's index, in memory. docs/format.md describes it on disk.
#ifndef KILN_BUNDLE_CATALOG_H
#define KILN_BUNDLE_CATALOG_H

#include "bundle/costs.h"
#include "bundle/pipelines.h"
#include "bundle/probes.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Bundles store the numbers of every enum here, so they never change.

struct kiln_op_record {
    const char *name;
    uint32_t engine; // The number of its rules, which runtime/engines/ gives.
    uint32_t input_count;
    uint32_t leading_bools; // Inputs that are bool whatever the others' type is.
    uint32_t type_mask;     // Bit t: a manifest may ask for the op on type t. 0 for users' ops.
    uint32_t output_mask;   // The outputs that it may ask for, if they are not that same type.
    uint32_t scaled;        // Read it with kiln_map_takes_scale or kiln_finish_takes_params.
    uint32_t needs_output;  // Has no default output type.
    uint32_t gives_index;
    uint32_t needs_elements; // Has no identity.
};

struct kiln_signature {
    const char *op;
    uint64_t inputs; // A type in each byte, from the lowest.
    uint32_t output;
    uint32_t is_default;     // The output that these inputs give unless another is asked for.
    const char *family;      // The prefix of its kernels' names. Empty if it has none.
    const char *finish;      // The same for a second pass.
    const char *declaration; // The manifest entry that asks for it, without the closing brace.
    uint32_t partial_bytes;
    uint32_t first_param;
    uint32_t param_count;
};

struct kiln_param_record {
    const char *name;
    uint32_t type;
    uint32_t has_default;
    uint64_t default_bits;
};

enum kiln_target_kind { KILN_TARGET_BINARY, KILN_TARGET_SOURCE };

struct kiln_target {
    uint32_t kind;
    const char *profile;
};

// A target serves a device that has the same value for each of its keys.
struct kiln_key {
    uint32_t target;
    const char *name;
    const char *value;
};

struct kiln_program {
    uint32_t target;
    const char *name;
    const char *options;
    const char *origin; // The manifest line that insists on it. Empty if it is optional.
    uint32_t blob;
    uint32_t group;      // For source: the most that is wanted.
    uint32_t max_global; // The largest global size in each dimension.
    uint32_t needs_f64;
};

// The last fields are the profile's parameters, as the template used them.
struct kiln_kernel {
    uint32_t target;
    const char *name;
    const char *strategy;
    uint32_t revision;
    uint32_t program;
    uint32_t lanes;
    uint32_t run;    // These are the profile's parameters, unless the strategy's row gives them
    uint32_t unroll; // other numbers in its `record`.
    uint32_t tile;
    uint32_t waves;
    uint32_t stream_bytes;
    uint32_t for_cpu; // It is a CPU's algorithm: a work-group is one work-item.

    uint32_t costs[KILN_COST_COUNT]; // From the table of costs, or 0. Read them with kiln_cost_of.
};

enum kiln_blob_kind {
    KILN_BLOB_SOURCE,
    KILN_BLOB_DRIVER_BINARY,
    KILN_BLOB_MACHINE_CODE,
    KILN_BLOB_WEIGHTS,
};
enum kiln_codec { KILN_CODEC_NONE, KILN_CODEC_ZSTD };

struct kiln_blob {
    uint32_t kind;
    uint32_t codec;
    uint64_t offset; // From the end of the index.
    uint64_t stored_size;
    uint64_t size;
    uint64_t checksum; // Of the stored bytes.
};

enum kiln_table_id {
    KILN_OPS,        // Sorted by name.
    KILN_SIGNATURES, // Sorted by op.
    KILN_PARAMS,
    KILN_TARGETS,
    KILN_KEYS,
    KILN_PROGRAMS,
    KILN_KERNELS, // Sorted by target, then name.
    KILN_BLOBS,

    // Older bundles may lack these. From ports to pieces, they follow kiln_part.
    KILN_PIPELINES,
    KILN_PORTS,
    KILN_SIZES,
    KILN_NODES,
    KILN_ATTRIBUTES,
    KILN_ITEMS,
    KILN_PIECES,
    KILN_COSTS,
    KILN_PROBES,
    KILN_ANSWERS,
    KILN_TABLE_COUNT,
};

struct kiln_catalog {
    union {
        void *tables[KILN_TABLE_COUNT];
        struct {
            struct kiln_op_record *ops;
            struct kiln_signature *signatures;
            struct kiln_param_record *params;
            struct kiln_target *targets;
            struct kiln_key *keys;
            struct kiln_program *programs;
            struct kiln_kernel *kernels;
            struct kiln_blob *blobs;
            struct kiln_pipeline_record *pipelines;
            struct kiln_port *ports;
            struct kiln_size_record *sizes;
            struct kiln_node_record *nodes;
            struct kiln_attribute_record *attributes;
            struct kiln_item *items;
            struct kiln_piece *pieces;
            struct kiln_cost_record *costs;
            struct kiln_probe_record *probes;
            struct kiln_answer_record *answers;
        };
    };
    uint32_t count[KILN_TABLE_COUNT];
    bool skipped_newer_parts; // The index has tables or fields from a later release.
};

// The reader, the writer and the generator all work from one description of the records.
enum kiln_field_type { KILN_FIELD_U32, KILN_FIELD_U64, KILN_FIELD_TEXT };

struct kiln_field {
    const char *name;
    uint16_t type;
    uint16_t offset;
};

struct kiln_schema {
    const struct kiln_field *fields;
    size_t field_count;
    size_t record_size;
};

extern const struct kiln_schema kiln_schemas[KILN_TABLE_COUNT];

void kiln_catalog_free(struct kiln_catalog *catalog);

// These return null if there is no such record.
const struct kiln_op_record *kiln_catalog_op(const struct kiln_catalog *catalog, const char *name);
const struct kiln_kernel *kiln_catalog_kernel(const struct kiln_catalog *catalog, uint32_t target,
                                              const char *name);

// A pipeline's rows in the table of probes or of answers.
const void *kiln_catalog_rows_of(const struct kiln_catalog *catalog, enum kiln_table_id table,
                                 const char *pipeline, size_t *count);

// Only the first pipeline of a name can have any.
bool kiln_has_answers(const struct kiln_catalog *catalog,
                      const struct kiln_pipeline_record *pipeline);

// The targets that serve a device, the most specific first.
struct kiln_target_list {
    uint32_t items[16];
    size_t count;
};

// The kernel of that name in the first of the targets that has one.
const struct kiln_kernel *kiln_catalog_best_kernel(const struct kiln_catalog *catalog,
                                                   const struct kiln_target_list *targets,
                                                   const char *name);

enum { KILN_MAX_NAME = 160 };

struct kiln_kernel_name {
    char text[KILN_MAX_NAME + 64];
};

// FAMILY_STRATEGY, with its variant's number if it has one, then _r2 and so on for later revisions.
struct kiln_kernel_name kiln_kernel_name(const char *family, const char *strategy, int variant,
                                         uint32_t revision);

// What follows the family in the kernel's name, such as "rows2". Null if it is of another family.
const char *kiln_kernel_in_family(const struct kiln_kernel *kernel, const char *family);

// Whether the kernel is one of the signature's, in either pass.
bool kiln_kernel_serves(const struct kiln_kernel *kernel, const struct kiln_signature *signature);

// Whether a planner can use the kernel's numbers without dividing by zero or overflowing.
bool kiln_kernel_is_plannable(const struct kiln_kernel *kernel);

// An op's signatures, which are adjacent.
const struct kiln_signature *kiln_catalog_signatures(const struct kiln_catalog *catalog,
                                                     const char *op, size_t *count);

// The op of that name or, failing that, of that name in another letter case.
const struct kiln_op_record *kiln_catalog_op_in_any_case(const struct kiln_catalog *catalog,
                                                         const char *name);

// A built-in op gives way to a user's op or pipeline of the same name.
static inline bool kiln_op_is_built_in(const struct kiln_op_record *op)
{
    return op->type_mask != 0;
}

// Whether a map takes mul's options.
static inline bool kiln_map_takes_scale(const struct kiln_op_record *map)
{
    return map->scaled != 0;
}

// Whether a reduction's second pass is given the op's parameters.
static inline bool kiln_finish_takes_params(const struct kiln_op_record *reduction)
{
    return reduction->scaled != 0;
}

// Whether the generator made it from several steps of a pipeline. No user's name is like theirs.
static inline bool kiln_op_is_fused(const struct kiln_op_record *op)
{
    return *op->name == '_';
}

// Every bundle lists every built-in op. This tells those that its manifest asked for.
bool kiln_catalog_has_kernels(const struct kiln_catalog *catalog, const struct kiln_op_record *op);

// The orders of the sorted tables, for qsort. Ops and signatures both begin with the op's name.
int kiln_compare_op_names(const void *a, const void *b);
int kiln_compare_kernels(const void *a, const void *b);

#endif

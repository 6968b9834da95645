// A bundle's index, in memory. docs/format.md describes it on disk.
#ifndef KILN_BUNDLE_CATALOG_H
#define KILN_BUNDLE_CATALOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Bundles store the numbers of every enum here, so they never change.

enum kiln_engine {
    KILN_ENGINE_MAP,
    KILN_ENGINE_REDUCE,
    KILN_ENGINE_SOFTMAX,
    KILN_ENGINE_REVERSE,
    KILN_ENGINE_PERMUTE,
    KILN_ENGINE_COPY,
    KILN_ENGINE_FILL,
    KILN_ENGINE_PAD,
    KILN_ENGINE_FILL_BORDER,
    KILN_ENGINE_COUNT,
};

struct kiln_op_record {
    const char *name;
    uint32_t engine;
    uint32_t input_count;
    uint32_t leading_bools; // Inputs that are bool whatever the others' type is.
    uint32_t type_mask;     // Bit t: a manifest may ask for the op on type t. 0 for users' ops.
    uint32_t output_mask;   // The outputs that it may ask for, if they are not that same type.
    uint32_t scaled;        // Takes a scale, a rounding and an overflow policy.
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
    const char *finish;      // The same for a reduction's second stage.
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

// Every strategy is at its first revision. When one gets a second, this becomes a table.
enum { KILN_KNOWN_REVISION = 1 };

// The last fields are the profile's parameters, as the template used them.
struct kiln_kernel {
    uint32_t target;
    const char *name;
    const char *strategy;
    uint32_t revision;
    uint32_t program;
    uint32_t lanes;
    uint32_t run;
    uint32_t unroll;
    uint32_t tile;
    uint32_t waves;
    uint32_t stream_bytes;
    uint32_t serial;
};

enum kiln_blob_kind { KILN_BLOB_SOURCE, KILN_BLOB_DRIVER_BINARY, KILN_BLOB_MACHINE_CODE };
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

// An op's signatures, which are adjacent.
const struct kiln_signature *kiln_catalog_signatures(const struct kiln_catalog *catalog,
                                                     const char *op, size_t *count);

// The op of that name or, failing that, of that name in another letter case.
const struct kiln_op_record *kiln_catalog_op_in_any_case(const struct kiln_catalog *catalog,
                                                         const char *name);

// Every bundle lists every built-in op. This tells those that its manifest asked for.
bool kiln_catalog_has_kernels(const struct kiln_catalog *catalog, const struct kiln_op_record *op);

// The orders of the sorted tables, for qsort. Ops and signatures both begin with the op's name.
int kiln_compare_op_names(const void *a, const void *b);
int kiln_compare_kernels(const void *a, const void *b);

#endif

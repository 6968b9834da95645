// What a bundle says of its ops and pipelines, for bindings and help. It needs no device. Strings
// are never null, and live as long as the bundle.
#ifndef KILN_DESCRIBE_H
#define KILN_DESCRIBE_H

#include <kiln/bundle.h>
#include <kiln/type.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_op_info {
    const char *name;
    const char *help;
    uint32_t is_built_in; // Every bundle lists those that are not pipelines.
    uint32_t is_pipeline;
    uint32_t has_kernels;
    size_t part_count;
} kiln_op_info;

typedef enum kiln_op_part_kind {
    KILN_OP_INPUT = 0,
    KILN_OP_OUTPUT = 1,
    KILN_OP_OPTION = 2,   // Given as a kiln_attr. A pipeline's are its sizes.
    KILN_OP_PARAM = 3,    // Given as a kiln_param.
    KILN_OP_SIGNATURE = 4 // Types that the bundle has kernels for.
} kiln_op_part_kind;

typedef struct kiln_op_part {
    kiln_op_part_kind kind;
    const char *name; // Empty for a signature, and for the operands of anything but a pipeline.
    const char *help; // For a signature, its manifest entry without the closing brace.

    // For an option: the default that the command and bindings pass in place of C's, such as "all".
    const char *usual;

    // The values that it takes, such as "wrap or saturate", "f32 = 0.01" or "u8,u8->i16".
    char values[200];
} kiln_op_part;

KILN_API kiln_status kiln_bundle_get_op_count(const kiln_bundle *bundle, size_t *count);

KILN_API kiln_status kiln_bundle_get_op(const kiln_bundle *bundle, size_t op, kiln_op_info *info,
                                        size_t info_size);

// An op's parts come in the order of their kinds.
KILN_API kiln_status kiln_bundle_get_op_part(const kiln_bundle *bundle, size_t op, size_t index,
                                             kiln_op_part *part, size_t part_size);

#ifdef __cplusplus
}
#endif

#endif

// The first options have fields of their own in kiln_op. This turns them into attributes.
#ifndef KILN_OP_FIELDS_H
#define KILN_OP_FIELDS_H

#include "op/options.h"

// The attributes point into this struct and into the op.
struct kiln_fields {
    kiln_attr attrs[10];
    size_t count;
    int64_t axes[KILN_MAX_LIST];
    double scale[2];
};

// Gives an attribute for each field that is not at its default.
kiln_status kiln_fields_read(const kiln_op *op, int32_t rank, struct kiln_fields *fields);

#endif

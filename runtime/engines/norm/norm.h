// The norm engine: layer_norm, rms_norm and group_norm.
#ifndef KILN_ENGINES_NORM_NORM_H
#define KILN_ENGINES_NORM_NORM_H

#include "engines/layer/result.h"

enum { KILN_ROW_NORM_NUMBER = 16, KILN_GROUP_NORM_NUMBER = 23 };

// Matrices in which all the rows of a few neighbouring columns are normalised together.
struct kiln_column_sets {
    struct kiln_result_space result; // It must be first, since a planner hands on only its batch.
    int64_t set_columns;
};

extern const struct kiln_strategy kiln_norm_columns, kiln_group_norm_general;

static inline int64_t kiln_norm_groups(const struct kiln_call *call)
{
    return call->options->list.count ? call->options->list.items[0] : 1;
}

#endif

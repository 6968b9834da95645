// The index engine: kernels that find their own way through their operands. The generator writes
// each one's shapes into a pipeline's node, so only a pipeline can call them.
#ifndef KILN_ENGINES_INDEX_INDEX_H
#define KILN_ENGINES_INDEX_INDEX_H

#include "engines/index/index_job.h"
#include "recipe/planner.h"

enum { KILN_INDEX_OPERANDS, KILN_INDEX_LOOPS, KILN_INDEX_SIZES, KILN_INDEX_ACROSS };

extern const struct kiln_strategy kiln_index_rows, kiln_index_general, kiln_index_tasks;

// What a kernel assumes of an operand's indexed axes.
struct kiln_index_form {
    int32_t rank;
    int32_t packed; // A fast kernel takes this many last axes to be dense.
    bool broadcasts;
    const int64_t *extents;
};

// One for each operand, from the call's options.
kiln_status kiln_index_forms(const struct kiln_call *call, struct kiln_index_form *forms);

// An axis that the operand lacks or repeats has the stride 0.
static inline int64_t kiln_stride_from_end(const struct kiln_geometry *operand, int32_t back)
{
    const int32_t axis = operand->desc.rank - back;
    return axis >= 0 && operand->desc.shape[axis] > 1 ? operand->layout.strides[axis] : 0;
}

#endif

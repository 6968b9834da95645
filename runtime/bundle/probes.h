// The records of a pipeline's stored check: a call that any device can make again, and what a
// trusted one answered. docs/format.md describes them on disk.
#ifndef KILN_BUNDLE_PROBES_H
#define KILN_BUNDLE_PROBES_H

#include <kiln/tensor.h>
#include <stdint.h>

enum { KILN_ANSWER_SUMS = 16 };

#define KILN_MAX_PROBE_VALUE 0x1p53

// Files hold integers, so each real is stored as its bits.
union kiln_stored_real {
    double value;
    uint64_t bits;
};

// One input, size or parameter of the call. The rows of a pipeline are adjacent.
struct kiln_probe_record {
    const char *pipeline;
    uint32_t role; // A kiln_port_role.
    const char *name;
    const char *word; // For a size that is given as one. Otherwise empty.
    uint32_t type;
    uint32_t rank;
    uint64_t shape[KILN_MAX_RANK];
    uint64_t seed;
    union kiln_stored_real
        least; // The range of an input's elements. A size or a parameter is `least`.
    union kiln_stored_real most;
};

// One output, in a few numbers. Each element is added to one of the sums, or taken from it, so the
// distance between two sets of sums is about that between the two outputs.
struct kiln_answer_record {
    const char *pipeline;
    const char *name;
    uint32_t step; // 1 for the second run of a pipeline that has state.
    uint64_t count;
    uint64_t not_finite; // The count of those elements. They are in no sum.
    union kiln_stored_real norm;
    union kiln_stored_real tolerance; // The largest distance that passes.
    union kiln_stored_real sums[KILN_ANSWER_SUMS];
};

#endif

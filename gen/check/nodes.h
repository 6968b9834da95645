// Runs a probe twice, in a worker process: with only its general kernels, and then with all. Each
// node's result is compared, and then replaced by the general one. So no error reaches the next
// node, and both runs take the same branches.
#ifndef KILN_GEN_CHECK_NODES_H
#define KILN_GEN_CHECK_NODES_H

#include "check/check.h"

// What the probes of one pipeline have shown.
struct evidence {
    enum verdict *verdicts;    // By the catalog's kernel. Each starts as VERDICT_UNREACHED.
    size_t compared;           // Results of fast kernels.
    struct buffer differences; // For each kernel that failed: its number, and a cause with its NUL.
};

// The caller frees its verdicts and its differences.
struct evidence evidence_of_nothing(uint32_t kernel_count);

// `is_withheld` is by program. `was_taken` is false if the pipeline refuses the probe, and the last
// error then says why.
// The general kernels are those of `trusted`. If that is another context on the same bundle, this
// one's are judged too.
kiln_status compare_nodes(kiln_context *context, kiln_context *trusted,
                          const struct kiln_probe *probe, const bool *is_withheld,
                          struct evidence *evidence, bool *was_taken);

#endif

// Sums up a probe's outputs, and compares them with a trusted device's.
#ifndef KILN_PROBE_ANSWERS_H
#define KILN_PROBE_ANSWERS_H

#include "probe/probe.h"

// The step's output of that name, with no tolerance.
kiln_status kiln_answer_take(const struct kiln_probe_step *step, const char *output,
                             struct kiln_answer_record *answer);

// Infinite if they differ in a count.
double kiln_answer_distance(const struct kiln_answer_record *a, const struct kiln_answer_record *b);

// Runs the pipeline's stored probe. Gives KILN_WRONG_RESULT if an output is not the stored one.
kiln_status kiln_answers_check(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                               const struct kiln_pipeline_record *pipeline);

#endif

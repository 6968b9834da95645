// Draws probes of a pipeline. Its ports say little of what it accepts, so many are refused.
#ifndef KILN_GEN_CHECK_PROBE_DRAW_H
#define KILN_GEN_CHECK_PROBE_DRAW_H

#include "probe/probe.h"

// The bundle's own probe counts as an attempt.
enum { STORED_PROBE = -1, MOST_ATTEMPTS = 240 };

// What the user has chosen for a size, a parameter, or every element of an input.
struct choices {
    struct choice {
        char *name;
        double value;
    } * items;
    size_t count;
};

// Fails if no pipeline of the user's has one of the names.
kiln_status choices_check(const struct choices *choices, const struct kiln_catalog *catalog);

// Successive attempts take turns at kinds of value, and then at odd, tiny and round sizes. The
// inputs that a runner can make are left out. Fails if the others would be too large. Free the
// probe either way.
kiln_status draw_probe(const struct kiln_catalog *catalog, const struct choices *choices,
                       int attempt, struct kiln_probe *probe);

// The same, with a batch of one, and this for every other free extent.
kiln_status draw_probe_of_size(const struct kiln_catalog *catalog, const struct choices *choices,
                               int64_t size, struct kiln_probe *probe);

int attempt_at_other_sizes(int attempt);
bool attempt_is_tiny(int attempt);

// A copy whose float inputs are moved as a result is when it is shaken. Free it as a drawn one.
struct kiln_probe shaken_probe(const struct kiln_probe *probe, uint64_t *random);

void drawn_probe_free(struct kiln_probe *probe);

// Such as "x f32 [2, 67], k 3". The caller frees it.
char *format_probe(const struct kiln_probe *probe);

#endif

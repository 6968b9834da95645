#ifndef KILN_GEN_BAKE_TARGET_H
#define KILN_GEN_BAKE_TARGET_H

#include "bake/baking.h"
#include "check/check.h"

// Gives `chosen` the ops of `source`, and one target: that of the profile or, if that is null, the
// best for the destination.
kiln_status choose_source(const struct builder *source, const char *profile,
                          const struct destination *destination, struct builder *chosen);

// Gives the check a bundle of what was baked from one target.
kiln_status load_baked(const struct baking *baking, uint32_t target,
                       const struct builder *declarations, struct check *check);

// Bakes one source target, checks its kernels if the settings ask for that, and adds them to
// `bundle`. Prints what was built and what was left out.
kiln_status bake_and_add(struct baking *baking, uint32_t target, struct builder *bundle);

#endif

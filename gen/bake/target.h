#ifndef KILN_GEN_BAKE_TARGET_H
#define KILN_GEN_BAKE_TARGET_H

#include "bake/baking.h"

// Bakes one source target, checks its kernels if the settings ask for that, and adds them to
// `bundle`. Prints what was built and what was left out.
kiln_status bake_and_add(struct baking *baking, uint32_t target, struct builder *bundle);

#endif

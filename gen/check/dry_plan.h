// Plans a pipeline with no device and no data. A loop takes one trip.
#ifndef KILN_GEN_CHECK_DRY_PLAN_H
#define KILN_GEN_CHECK_DRY_PLAN_H

#include "probe/probe.h"

struct dry_plan {
    const kiln_bundle *bundle;
    uint32_t target;
    int64_t read_size; // It stands for every size that a run would read from the device.

    // It gets the recipe of each segment, and of each loop's body.
    void (*look)(void *user, const struct kiln_recipe *recipe);
    void *user;
};

// The caches are empty, and the other state has the probe's sizes.
kiln_status dry_plan_probe(const struct dry_plan *plan, const struct kiln_probe *probe);

#endif

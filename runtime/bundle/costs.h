// The figures that planners weigh their choices with. Profiles give them, and docs/tuning.md
// describes each. Bundles store their numbers, so those never change. The generator reads this
// file.
#ifndef KILN_BUNDLE_COSTS_H
#define KILN_BUNDLE_COSTS_H

#include <stdint.h>

enum kiln_cost {
    KILN_COST_PRODUCTS_PER_CYCLE = 0,
    KILN_COST_LOADS_PER_CYCLE = 1,
    KILN_COST_STORES_PER_CYCLE = 2,
    KILN_COST_PARTIALS_PER_CYCLE = 3,
    KILN_COST_WAIT_CYCLES = 4,
    KILN_COST_LAUNCH_CYCLES = 5,
    KILN_COST_RESIDENT_SUMS = 6,
    KILN_COST_LEAST_SPLIT = 7,
    KILN_COST_LEAST_SPLIT_WEIGHTS = 8,
    KILN_COST_PACKING_COST = 9,
    KILN_COST_GATHER_COST = 10,
    KILN_COST_WRITE_COST = 11,
    KILN_COST_TASK_ELEMENTS = 12,
    KILN_COST_LAUNCH_ELEMENTS = 13,
    KILN_COST_LAUNCH_ROUNDS = 14,
    KILN_COST_LONGEST_ROW = 15,
    KILN_COST_LONGEST_NARROW_ROW = 16,
    KILN_COST_BORDER_COST = 17,
    KILN_COST_COALESCED_ITEMS = 18,
    KILN_COST_MOST_JOINED = 19,
    KILN_COST_CACHED_ELEMENTS = 20,
    KILN_COST_LEAST_CHUNKED_ROW = 21,
    KILN_COST_MOST_TASK_ELEMENTS = 22,
    KILN_COST_LEAST_ROW_VECTORS = 23,
    KILN_COST_MOST_ROW_THREADS = 24,
    KILN_COST_LEAST_REORDERED = 25,
    KILN_COST_PRODUCTS_PER_ELEMENT = 26,
    KILN_COST_SMALL_BLOCK_ITEMS = 27,
    KILN_COST_COUNT,
};

enum { KILN_MAX_COST = 16777216 };

// One cost of one kernel, as the index holds it. Reading the index copies it to the kernel.
struct kiln_cost_record {
    uint32_t kernel;
    uint32_t cost;
    uint32_t value;
};

#endif

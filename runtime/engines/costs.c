// What a kernel costs if its bundle does not say. Bundles with no table of costs were planned with
// these figures, so they never change. To tune a planner, change a profile.
#include "recipe/planner.h"

struct stored_cost {
    int64_t value;
    struct {
        const char *strategy;
        int64_t value;
    } exceptions[3];
};

static const struct stored_cost stored_costs[KILN_COST_COUNT] = {
    [KILN_COST_PRODUCTS_PER_CYCLE] = {128, {{"product.mma", 2900}, {"product.wgmma", 3100}}},
    [KILN_COST_LOADS_PER_CYCLE] = {12, {{"product.mma", 22}, {"product.wgmma", 60}}},
    [KILN_COST_STORES_PER_CYCLE] = {7, {{"product.tiles", 8}}},
    [KILN_COST_PARTIALS_PER_CYCLE] = {.value = 3},
    [KILN_COST_WAIT_CYCLES] = {350, {{"product.mma", 220}, {"product.wgmma", 380}}},
    [KILN_COST_LAUNCH_CYCLES] = {.value = 10000},
    [KILN_COST_RESIDENT_SUMS] = {16384, {{"product.wgmma", 8192}}},
    [KILN_COST_LEAST_SPLIT] = {64, {{"product.registers", 256}, {"product.general", 512}}},
    [KILN_COST_LEAST_SPLIT_WEIGHTS] = {.value = 1 << 16},
    [KILN_COST_PACKING_COST] = {.value = 16},
    [KILN_COST_GATHER_COST] = {.value = 3},
    [KILN_COST_WRITE_COST] = {.value = 4},
    [KILN_COST_TASK_ELEMENTS] = {1 << 15,
                                 {{"softmax.general", 1 << 14},
                                  {"softmax.rows", 1 << 14},
                                  {"softmax.strided", 1 << 13}}},
    [KILN_COST_LAUNCH_ELEMENTS] = {.value = 1 << 20},
    [KILN_COST_LAUNCH_ROUNDS] = {7, {{"softmax.strided", 3}}},
    [KILN_COST_LONGEST_ROW] = {640, {{"pad.short", 400}}},
    [KILN_COST_LONGEST_NARROW_ROW] = {.value = 96},
    [KILN_COST_BORDER_COST] = {.value = 16},
    [KILN_COST_COALESCED_ITEMS] = {.value = 32},
    [KILN_COST_MOST_JOINED] = {.value = 8},
    [KILN_COST_CACHED_ELEMENTS] = {.value = 1 << 14},
    [KILN_COST_LEAST_CHUNKED_ROW] = {.value = 1 << 12},
    [KILN_COST_MOST_TASK_ELEMENTS] = {.value = 1 << 19},
    [KILN_COST_LEAST_ROW_VECTORS] = {.value = 6},
    [KILN_COST_MOST_ROW_THREADS] = {.value = 128},
    [KILN_COST_LEAST_REORDERED] = {.value = 16},
    [KILN_COST_PRODUCTS_PER_ELEMENT] = {.value = 256},
    [KILN_COST_SMALL_BLOCK_ITEMS] = {.value = 128},
};

int64_t kiln_cost_of(const struct kiln_kernel *kernel, enum kiln_cost cost)
{
    if (kernel->costs[cost] > 0) {
        return kernel->costs[cost];
    }
    const struct stored_cost *stored = &stored_costs[cost];
    for (size_t at = 0; at < KILN_COUNT(stored->exceptions); at++) {
        const char *strategy = stored->exceptions[at].strategy;
        if (strategy && strcmp(strategy, kernel->strategy) == 0) {
            return stored->exceptions[at].value;
        }
    }
    return stored->value;
}

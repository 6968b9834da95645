#include "engines/tests.h"

#include "tested_engines.h"

#define DECLARE(name) extern const engine_tests name##_tests;
#define ADDRESS(name) &name##_tests,

KILN_EACH_ENGINE(DECLARE)

const engine_tests *const all_engines[] = {KILN_EACH_ENGINE(ADDRESS) NULL};

const engine_tests *engine_of(const char *op)
{
    const engine_tests *const *engine = all_engines;
    while (*engine && !(*engine)->has_op(op)) {
        engine++;
    }
    return *engine;
}

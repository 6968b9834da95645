// Bakes and times the candidates that gen/lua/tune/search.lua proposes.
#ifndef KILN_GEN_MEASURE_H
#define KILN_GEN_MEASURE_H

#include "bake/baking.h"
#include "generate/generator.h"

// Runs the search until it is done or settings->deadline passes, and writes the table to `path`.
kiln_status tune_device(struct generator *generator, const struct destination *destination,
                        const struct bake_settings *settings, const char *path);

#endif

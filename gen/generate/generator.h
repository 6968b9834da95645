// Runs the Lua generator (gen/lua), and puts what it makes into builders.
#ifndef KILN_GEN_GENERATOR_H
#define KILN_GEN_GENERATOR_H

#include "bundle/builder.h"
#include "generate/files.h"

struct generator_inputs {
    const char *manifest;
    const char *templates; // Or null.
    const char *profile;   // A profile's name or a table's path, to use for every device. Or null.
    const char *const *tuning;
    size_t tuning_count;
};

struct generator {
    lua_State *lua;
    struct files files;
    struct builder source; // The ops, and a target for each profile; programs come on request.
};

// Reads the manifest and the profiles. Close the generator even after a failure.
kiln_status generator_open(struct generator *generator, const struct generator_inputs *inputs);
void generator_close(struct generator *generator);

// Adds the programs of one of generator->source's targets to `builder`, under `own_target`.
// `located` may name one program to make alone, with #line marks for the templates and the
// manifest.
kiln_status generator_expand(struct generator *generator, uint32_t target, const char *located,
                             struct builder *builder, uint32_t own_target);

// Calls a function of generator.lua. Its arguments are on the stack, and its one result is left.
kiln_status generator_call(struct generator *generator, const char *function, int arguments);

#endif

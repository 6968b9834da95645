// Bakes a bundle's source for one destination: in parallel, and only what the cache lacks.
#ifndef KILN_GEN_BAKING_H
#define KILN_GEN_BAKING_H

#include "bake/destination.h"
#include "bundle/builder.h"
#include "check/probe_draw.h"

struct bake_settings {
    const char *tag;
    const char *cache; // A folder, or null for none.
    size_t jobs;
    int check_calls; // If not 0, each kernel is run that many times, and must be right.
    struct choices choices;
    bool is_strict;  // A fast kernel that fails is an error, and is not left out.
    double deadline; // For the tuner, which also goes on past a program that fails.
};

// Fill the first three fields, and zero the rest.
struct baking {
    const struct builder *source;
    const struct destination *destination;
    const struct bake_settings *settings;

    struct kiln_baked *baked; // For each of the source's programs; no bytes if it was not baked.
    size_t compiled;
    size_t cached;
    size_t lacking_f64;
    struct buffer notes; // Of the programs that were left out.
    const struct kiln_program *failed;
};

enum { ALL_TARGETS = -1 };

// The source targets that suit the destination, the best first. There is at least one.
kiln_status baking_choose_sources(const struct kiln_catalog *catalog,
                                  const struct destination *destination,
                                  struct kiln_target_list *targets);

kiln_status baking_run(struct baking *baking, int64_t target);

// Adds what was baked from one source target to `bundle`, as binaries with that tag.
void baking_collect(const struct baking *baking, uint32_t target, const char *tag,
                    struct builder *bundle);

// Drops a fast program that failed, with a note that gives the last error. Fails for any other.
kiln_status baking_leave_out(struct baking *baking, uint32_t program);

void baking_free(struct baking *baking);

#endif

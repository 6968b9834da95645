// Packs temporaries into one arena, so that those which are never live together share memory.
#ifndef KILN_RECIPE_ARENA_H
#define KILN_RECIPE_ARENA_H

#include "recipe/recipe.h"

// A temporary, live from launch `first` to launch `last`.
struct kiln_block {
    uint64_t bytes;
    uint32_t first;
    uint32_t last;
    uint64_t offset;
};

// Gives each block its offset, and the arena its size. The blocks must be in order of `first`.
kiln_status kiln_pack_blocks(struct kiln_block *blocks, size_t count, uint64_t *arena_bytes);

// Places the recipe's temporaries, by the launches that use them. Call it once.
kiln_status kiln_recipe_pack(struct kiln_recipe *recipe);

#endif

// The packing of temporaries.
#include "recipe/arena.h"

#include "support/random.h"

#include <criterion/criterion.h>

enum { MOST_BLOCKS = 300 };

// Most results are used at once, and some much later, as skip connections are.
static size_t draw_blocks(struct kiln_block *blocks)
{
    const size_t count = (size_t)random_length(1, MOST_BLOCKS);
    const int64_t reach = random_length(1, 60);
    const int64_t largest = random_length(1, 100000);
    for (uint32_t at = 0; at < count; at++) {
        const bool is_scratch = one_in(30);
        const int64_t life = is_scratch ? 0 : one_in(3) ? random_between(1, reach) : 1;
        const int64_t units = one_in(2) ? random_between(1, largest) : random_length(1, largest);
        blocks[at] = (struct kiln_block){.bytes = (uint64_t)units * KILN_ARENA_ALIGNMENT,
                                         .first = at,
                                         .last = at + (uint32_t)life};
    }
    return count;
}

Test(arena, keeps_live_blocks_apart_in_little_more_than_they_need)
{
    static struct kiln_block blocks[MOST_BLOCKS];
    for (int draw = 0; draw < 2000; draw++) {
        const size_t count = draw_blocks(blocks);
        uint64_t arena = 0;
        uint64_t peak = 0;
        bool is_sound = kiln_pack_blocks(blocks, count, &arena) == KILN_OK;
        for (const struct kiln_block *block = blocks; block < blocks + count; block++) {
            uint64_t live = block->bytes;
            for (const struct kiln_block *other = blocks; other < block; other++) {
                const bool is_live = other->last >= block->first;
                live += is_live ? other->bytes : 0;
                is_sound = is_sound && (!is_live || other->offset + other->bytes <= block->offset ||
                                        block->offset + block->bytes <= other->offset);
            }
            peak = live > peak ? live : peak;
            is_sound = is_sound && block->offset + block->bytes <= arena &&
                       block->offset % KILN_ARENA_ALIGNMENT == 0;
        }
        cr_assert(is_sound, "draw %d", draw);
        cr_assert_leq(arena, peak + peak / 4, "draw %d takes %.3f of its peak", draw,
                      (double)arena / (double)peak);
    }
}

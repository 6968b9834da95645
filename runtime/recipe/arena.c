// The best packing is NP-hard. Placing the largest block first, each at the lowest gap that fits,
// is nearly always close to it. Where it is not, the blocks that stuck out go first next time.
// That takes time for each pair of blocks that are live together, so with very many of those a
// simpler sweep takes its place.
#include "recipe/arena.h"

#include <stdlib.h>

enum { MOST_ATTEMPTS = 64, SIZE_CLASSES = 64 };

// The pairs that all attempts together may look at.
enum { MOST_PAIRS = 1 << 23, FURTHER_PAIRS_PER_BLOCK = 64 };

static const uint64_t unplaced = UINT64_MAX;

struct turn {
    double urgency;
    size_t block;
};

struct span {
    uint64_t start;
    uint64_t end;
};

struct packing {
    struct kiln_block *blocks;
    size_t count;
    struct turn *turns;
    size_t *outlived_by; // For each block, the nearest earlier one that ends later, plus 1.
    struct span *taken;
    uint64_t *offsets; // Of this attempt.
};

static int most_urgent_first(const void *a, const void *b)
{
    const struct turn *left = a;
    const struct turn *right = b;
    if (left->urgency != right->urgency) {
        return left->urgency < right->urgency ? 1 : -1;
    }
    return left->block < right->block ? -1 : 1;
}

static int lowest_first(const void *a, const void *b)
{
    const uint64_t left = ((const struct span *)a)->start;
    const uint64_t right = ((const struct span *)b)->start;
    return (left > right) - (left < right);
}

static void note_taken(const struct packing *packing, size_t block, size_t *count)
{
    const uint64_t offset = packing->offsets[block];
    if (offset != unplaced) {
        packing->taken[(*count)++] = (struct span){offset, offset + packing->blocks[block].bytes};
    }
}

// Lists the memory of the placed blocks that are live with this one.
static size_t list_taken(const struct packing *packing, size_t block)
{
    const struct kiln_block *blocks = packing->blocks;
    size_t count = 0;
    for (size_t at = block + 1; at < packing->count && blocks[at].first <= blocks[block].last;
         at++) {
        note_taken(packing, at, &count);
    }
    for (size_t after = block; after > 0;) {
        if (blocks[after - 1].last >= blocks[block].first) {
            note_taken(packing, --after, &count);
        } else {
            after = packing->outlived_by[after - 1];
        }
    }
    qsort(packing->taken, count, sizeof *packing->taken, lowest_first);
    return count;
}

static uint64_t lowest_gap(const struct packing *packing, size_t block)
{
    const size_t count = list_taken(packing, block);
    uint64_t offset = 0;
    for (const struct span *span = packing->taken;
         span < packing->taken + count && span->start < offset + packing->blocks[block].bytes;
         span++) {
        offset = span->end > offset ? span->end : offset;
    }
    return offset;
}

// Returns the arena's size.
static uint64_t attempt(const struct packing *packing)
{
    uint64_t top = 0;
    for (size_t at = 0; at < packing->count; at++) {
        packing->offsets[at] = unplaced;
    }
    qsort(packing->turns, packing->count, sizeof *packing->turns, most_urgent_first);
    for (size_t at = 0; at < packing->count; at++) {
        const size_t block = packing->turns[at].block;
        packing->offsets[block] = lowest_gap(packing, block);
        const uint64_t end = packing->offsets[block] + packing->blocks[block].bytes;
        top = end > top ? end : top;
    }
    return top;
}

// The most bytes that are live at once, which no packing can beat.
static uint64_t prepare(const struct packing *packing)
{
    const struct kiln_block *blocks = packing->blocks;
    uint64_t peak = 0;
    for (size_t at = 0; at < packing->count; at++) {
        size_t after = at;
        while (after > 0 && blocks[after - 1].last <= blocks[at].last) {
            after = packing->outlived_by[after - 1];
        }
        packing->outlived_by[at] = after;
        packing->turns[at] = (struct turn){(double)blocks[at].bytes, at};
        uint64_t live = 0;
        for (after = at + 1; after > 0;) {
            const bool is_live = blocks[after - 1].last >= blocks[at].first;
            live += is_live ? blocks[after - 1].bytes : 0;
            after = is_live ? after - 1 : packing->outlived_by[after - 1];
        }
        peak = live > peak ? live : peak;
    }
    return peak;
}

static uint64_t pack(const struct packing *packing, uint64_t attempts)
{
    const uint64_t peak = prepare(packing);
    const uint64_t good_enough = peak + peak / 5;
    uint64_t best = UINT64_MAX;
    for (uint64_t round = 0; round < attempts && best > good_enough; round++) {
        const uint64_t top = attempt(packing);
        for (size_t at = 0; at < packing->count; at++) {
            struct turn *turn = &packing->turns[at];
            struct kiln_block *block = &packing->blocks[turn->block];
            const uint64_t offset = packing->offsets[turn->block];
            block->offset = top < best ? offset : block->offset;
            turn->urgency *= offset + block->bytes > good_enough ? 1.5 : 1;
        }
        best = top < best ? top : best;
    }
    return best;
}

struct gap {
    uint64_t offset;
    uint64_t bytes;
    struct gap *next;
};

// Class k lists the gaps of at least 2^k bytes, and under twice that.
struct free_space {
    struct gap *classes[SIZE_CLASSES];
    uint64_t top;
};

static int class_of(uint64_t bytes)
{
    return 63 - __builtin_clzll(bytes | 1);
}

static void give_back(struct free_space *space, struct gap *gap)
{
    gap->next = space->classes[class_of(gap->bytes)];
    space->classes[class_of(gap->bytes)] = gap;
}

static uint64_t take(struct free_space *space, uint64_t bytes)
{
    for (int size_class = class_of(bytes); size_class < SIZE_CLASSES; size_class++) {
        struct gap *gap = space->classes[size_class];
        if (gap && gap->bytes >= bytes) {
            space->classes[size_class] = gap->next;
            gap->bytes -= bytes;
            if (gap->bytes > 0) {
                give_back(space, gap);
            }
            return gap->offset + gap->bytes;
        }
    }
    space->top += bytes;
    return space->top - bytes;
}

struct ending {
    uint32_t last;
    size_t block;
    struct gap gap; // What it leaves.
};

static int earliest_first(const void *a, const void *b)
{
    const struct ending *left = a;
    const struct ending *right = b;
    if (left->last != right->last) {
        return left->last < right->last ? -1 : 1;
    }
    return left->block < right->block ? -1 : 1;
}

// One pass through the launches, as an allocator would make. It does not join gaps.
static kiln_status sweep(struct kiln_block *blocks, size_t count, uint64_t *arena_bytes)
{
    struct ending *endings = calloc(count + 1, sizeof *endings);
    if (!endings) {
        return KILN_NO_MEMORY();
    }
    for (size_t at = 0; at < count; at++) {
        endings[at] = (struct ending){.last = blocks[at].last, .block = at};
    }
    qsort(endings, count, sizeof *endings, earliest_first);
    struct free_space space = {0};
    struct ending *next = endings;
    for (size_t at = 0; at < count; at++) {
        for (; next->last < blocks[at].first; next++) {
            const struct kiln_block *ended = &blocks[next->block];
            next->gap = (struct gap){.offset = ended->offset, .bytes = ended->bytes};
            give_back(&space, &next->gap);
        }
        blocks[at].offset = take(&space, blocks[at].bytes);
    }
    *arena_bytes = space.top;
    free(endings);
    return KILN_OK;
}

static uint64_t count_live_pairs(const struct kiln_block *blocks, size_t count)
{
    uint64_t pairs = 0;
    for (size_t at = 0; at < count; at++) {
        size_t low = at + 1;
        for (size_t high = count; low < high;) {
            const size_t middle = low + (high - low) / 2;
            if (blocks[middle].first <= blocks[at].last) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        pairs += low - at - 1;
    }
    return pairs;
}

kiln_status kiln_pack_blocks(struct kiln_block *blocks, size_t count, uint64_t *arena_bytes)
{
    const uint64_t affordable = (MOST_PAIRS + (uint64_t)FURTHER_PAIRS_PER_BLOCK * count) /
                                (count_live_pairs(blocks, count) + 1);
    if (affordable == 0) {
        return sweep(blocks, count, arena_bytes);
    }
    const uint64_t attempts = affordable < MOST_ATTEMPTS ? affordable : MOST_ATTEMPTS;
    const struct packing packing = {.blocks = blocks,
                                    .count = count,
                                    .turns = calloc(count + 1, sizeof *packing.turns),
                                    .outlived_by = calloc(count + 1, sizeof *packing.outlived_by),
                                    .taken = calloc(count + 1, sizeof *packing.taken),
                                    .offsets = calloc(count + 1, sizeof *packing.offsets)};
    const bool has_memory =
        packing.turns && packing.outlived_by && packing.taken && packing.offsets;
    *arena_bytes = has_memory ? pack(&packing, attempts) : 0;
    free(packing.turns);
    free(packing.outlived_by);
    free(packing.taken);
    free(packing.offsets);
    return has_memory ? KILN_OK : KILN_NO_MEMORY();
}

// `block_of` receives each buffer's block, plus 1.
static kiln_status list_blocks(const struct kiln_recipe *recipe, struct kiln_block *blocks,
                               uint32_t *block_of, uint32_t *count)
{
    uint64_t total = 0;
    for (uint32_t at = 0; at < recipe->launch_count; at++) {
        const struct kiln_launch *launch = &recipe->launches[at];
        for (int operand = 0; operand < launch->operand_count; operand++) {
            const uint32_t number = launch->buffers[operand];
            const struct kiln_buffer *buffer = &recipe->buffers[number];
            if (buffer->role != KILN_BUFFER_TEMPORARY) {
                continue;
            }
            if (!block_of[number]) {
                const int64_t units =
                    kiln_ceil_div((int64_t)buffer->geometry.layout.bytes, KILN_ARENA_ALIGNMENT);
                blocks[*count] = (struct kiln_block){
                    .bytes = (uint64_t)kiln_max(units, 1) * KILN_ARENA_ALIGNMENT, .first = at};
                if (__builtin_add_overflow(total, 2 * blocks[*count].bytes, &total)) {
                    return KILN_INVALID("the size of the temporaries overflows");
                }
                block_of[number] = ++*count;
            }
            blocks[block_of[number] - 1].last = at;
        }
    }
    return KILN_OK;
}

kiln_status kiln_recipe_pack(struct kiln_recipe *recipe)
{
    struct kiln_block *blocks = calloc(recipe->buffer_count + 1, sizeof *blocks);
    uint32_t *block_of = calloc(recipe->buffer_count + 1, sizeof *block_of);
    uint32_t count = 0;
    kiln_status status =
        blocks && block_of ? list_blocks(recipe, blocks, block_of, &count) : KILN_NO_MEMORY();
    status = status == KILN_OK ? kiln_pack_blocks(blocks, count, &recipe->arena_bytes) : status;
    for (size_t at = 0; status == KILN_OK && at < recipe->buffer_count; at++) {
        if (block_of[at]) {
            recipe->buffers[at].offset = blocks[block_of[at] - 1].offset;
        }
    }
    for (size_t at = 0; status == KILN_OK && at < recipe->launch_count; at++) {
        struct kiln_launch *launch = &recipe->launches[at];
        if (launch->after_packing) {
            launch->after_packing(launch, recipe->buffers);
        }
    }
    free(blocks);
    free(block_of);
    return status;
}

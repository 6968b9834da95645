// map.tiles: an input and the output lie in memory in different orders, on any number of axes.
#include "engines/map/map.h"
#include "engines/map/tiles_job.h"
#include "engines/map/tiling.h"
#include "shape/encode.h"

// The fewest elements that are worth a tile, and the fewest tiles that pay for a CPU's lists.
enum { SMALLEST_TILE = 256, CPU_BATCH = 16 };

// map.rows works on this many outputs at a time, and is slow if they read spans under the second.
enum { GATHERED = 512, SHORT_SPAN = 32 };

// An input that the output repeats this often is small enough to gather from a cache.
enum { MANY_REPEATS = 4 };

// The first input that map.rows would read slowly, or 0.
static int turned_input(const struct kiln_space *space)
{
    for (int input = 1; input < space->operands; input++) {
        if (kiln_space_distinct(space, input) > kiln_space_count(space) / MANY_REPEATS &&
            kiln_input_span(space, input, GATHERED) < SHORT_SPAN) {
            return input;
        }
    }
    return 0;
}

// The walk over the tiles. Notes the cut axes in the job.
static struct kiln_space cut(const struct kiln_tiling *tiling, kiln_tiles_job *job)
{
    struct kiln_space outer = *tiling->space;
    outer.rank = 0;
    for (int is_cut = 1; is_cut >= 0; is_cut--) {
        for (int at = 0; at < tiling->space->rank; at++) {
            struct kiln_axis axis = tiling->space->axis[at];
            const int64_t side = tiling->side[at];
            if (side == axis.extent || (side > 1) != is_cut) {
                continue;
            }
            const int64_t tiles = kiln_ceil_div(axis.extent, side);
            for (int operand = 0; is_cut && operand < outer.operands; operand++) {
                job->cut_tiles[outer.rank] = (uint32_t)tiles;
                job->moved_back[outer.rank][operand] =
                    (int32_t)((tiles * side - axis.extent) * axis.stride[operand]);
                axis.stride[operand] *= side;
            }
            axis.extent = tiles;
            outer.axis[outer.rank++] = axis;
        }
    }
    return outer;
}

// One tile of a space that has the tiling's axes.
static struct kiln_space tile_of(const struct kiln_tiling *tiling, const struct kiln_space *space,
                                 enum kiln_tile_order order)
{
    struct kiln_space tile = {.operands = space->operands};
    for (int at = 0; at < tiling->space->rank; at++) {
        const int axis = tiling->order[order][at];
        tile.axis[tile.rank] = space->axis[axis];
        tile.axis[tile.rank].extent = tiling->side[axis];
        tile.rank += tiling->side[axis] > 1;
    }
    return tile;
}

static void encode_places(const struct kiln_tiling *tiling, kiln_tiles_job *job)
{
    struct kiln_space places = {.operands = 1};
    job->count = 1;
    for (int at = 0; at < tiling->space->rank; at++) {
        places.axis[at].stride[0] = job->count;
        job->count *= (uint32_t)tiling->side[at];
    }
    const struct kiln_space tile = tile_of(tiling, &places, KILN_READING);
    kiln_operand place = {0};
    kiln_space_encode(&tile, false, job->period, &place);
    for (int at = 0; at < tile.rank; at++) {
        job->place.delta[at] = (int32_t)place.delta[at];
        job->levels = (uint32_t)at;
    }
}

static kiln_status launch_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_tiling *tiling)
{
    const struct kiln_space *space = tiling->space;
    kiln_tiles_job job = {.scale = kiln_scale_of(planner->call), .cut_tiles = {1, 1}};
    const struct kiln_space outer = cut(tiling, &job);
    job.tiles = (uint32_t)kiln_space_count(&outer);
    job.outer_levels = (uint32_t)kiln_max(outer.rank - 1, 0);
    job.by_cut_tiles[0] = kiln_divisor_of(job.cut_tiles[0]);
    job.by_cut_tiles[1] = kiln_divisor_of(job.cut_tiles[1]);
    encode_places(tiling, &job);

    struct kiln_launch launch = kiln_planner_begin(planner, kernel, space->operands);
    struct kiln_space tile = tile_of(tiling, space, KILN_READING);
    kiln_space_encode(&tile, false, job.period, launch.operands);
    tile = tile_of(tiling, space, KILN_WRITING);
    tile.operands = 1;
    kiln_space_encode(&tile, false, job.write_period, launch.operands);
    kiln_space_encode(&outer, true, job.period, launch.operands);
    const int64_t groups = kiln_ceil_div(job.tiles, kernel->for_cpu ? CPU_BATCH : 1);
    return KILN_LAUNCH(planner, launch, kiln_min(groups, planner->compute_units * kernel->waves),
                       job);
}

static bool may_work_in_place(const struct kiln_planner *planner, const struct kiln_space *space)
{
    bool may = false;
    for (int input = 1; planner->call->rules->allows_in_place && input < space->operands; input++) {
        bool alike = true;
        for (int at = 0; at < space->rank; at++) {
            alike = alike && space->axis[at].stride[input] == space->axis[at].stride[0];
        }
        may = may || alike;
    }
    return may;
}

// In place, a tile that was moved back would read results. So each cut axis has two parts, its
// whole tiles and a shorter one, and each pairing of parts is a launch.
static kiln_status launch_apart(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_tiling *whole)
{
    for (unsigned choice = 0; choice < 4; choice++) {
        struct kiln_space part = *whole->space;
        struct kiln_tiling tiling = *whole;
        tiling.space = &part;
        unsigned takes_rest = choice;
        for (int at = 0; at < part.rank; at++) {
            const int64_t rest = part.axis[at].extent % tiling.side[at];
            part.axis[at].extent -= rest;
            if (rest > 0 && takes_rest % 2) {
                kiln_space_narrow(&part, at, part.axis[at].extent, rest);
                tiling.side[at] = rest;
            }
            takes_rest >>= rest > 0;
        }
        KILN_TRY(takes_rest == 0 ? launch_tiles(planner, kernel, &tiling) : KILN_OK);
    }
    return KILN_OK;
}

kiln_status kiln_tiles_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                            const struct kiln_space *space)
{
    const int64_t busy = planner->compute_units * (kernel->for_cpu ? 4 * kernel->waves : 1);
    const int64_t capacity =
        kernel->for_cpu ? kernel->tile : kiln_planner_group(planner, kernel) * kernel->unroll;
    const int64_t share = kiln_max(kiln_space_count(space) / busy, SMALLEST_TILE);
    const int64_t bias =
        kernel->for_cpu || space->operands > 2 ? 1 : kiln_cost_of(kernel, KILN_COST_WRITE_COST);
    const struct kiln_tiling tiling = kiln_tiling_of(space, (int)kiln_max(turned_input(space), 1),
                                                     kiln_min(capacity, share), bias);
    return may_work_in_place(planner, space) ? launch_apart(planner, kernel, &tiling)
                                             : launch_tiles(planner, kernel, &tiling);
}

// A small call is quicker in one launch of another strategy than in several of this one.
const struct kiln_kernel *kiln_tiles_choose(const struct kiln_planner *planner,
                                            const struct kiln_strategy *strategy,
                                            const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    if (!kernel || space->rank > KILN_TILES_RANK || !turned_input(space)) {
        return NULL;
    }
    const bool is_small = !kernel->for_cpu &&
                          kiln_space_count(space) < kiln_cost_of(kernel, KILN_COST_LAUNCH_ELEMENTS);
    return is_small && may_work_in_place(planner, space) ? NULL : kernel;
}

const struct kiln_strategy kiln_map_tiles = {
    .name = "map.tiles",
    .needs = "an input whose order in memory is not the output's",
    .revision = 1,
    .job_bytes = sizeof(kiln_tiles_job),
    .choose = kiln_tiles_choose,
    .plan = kiln_tiles_plan,
};

// pad.tiles: copies the data as map.tiles would, after other launches have written the border.
#include "engines/map/map.h"
#include "engines/map/tiles_job.h"
#include "engines/pad/pad.h"
#include "shape/boxes.h"

// Narrows each padded axis, from `first` outwards, to the input's own indices.
static struct kiln_space without_borders(const struct kiln_space *padded, int first)
{
    struct kiln_space space = *padded;
    for (int at = first; at < space.rank; at++) {
        struct kiln_axis *axis = &space.axis[at];
        if (axis->role == KILN_FIXED) {
            space.base[0] -= axis->origin * axis->stride[0];
            axis->extent = axis->source;
            axis->origin = 0;
            axis->role = KILN_KEPT;
        }
    }
    return space;
}

struct kiln_space kiln_pad_data_of(const struct kiln_space *padded)
{
    struct kiln_space data = without_borders(padded, 0);
    kiln_map_order(&data);
    return data;
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_space data = kiln_pad_data_of(space);
    return data.rank <= KILN_TILES_RANK && kiln_space_count(&data) > 1
               ? kiln_planner_kernel(planner, strategy, 0)
               : NULL;
}

// To pad.rows, a dense output is one row that lies outside the data.
static kiln_status fill_all(struct kiln_planner *planner, const struct kiln_kernel *rows,
                            const struct kiln_space *space)
{
    const struct kiln_space row = {.rank = 2,
                                   .operands = 2,
                                   .base = {space->base[0]},
                                   .axis = {{.extent = kiln_space_count(space), .stride = {1}},
                                            {.extent = 1, .role = KILN_FIXED, .origin = -1}}};
    return kiln_pad_rows.plan(planner, rows, &row);
}

static kiln_status plan_border(struct kiln_planner *planner, const struct kiln_space *space,
                               int64_t data_count)
{
    const int64_t count = kiln_space_count(space);
    const struct kiln_kernel *rows = kiln_planner_kernel(planner, &kiln_pad_rows, 0);
    if (rows && count > data_count && kiln_space_is_dense(space, 0) &&
        planner->call->options[KILN_PAD_MODE].word == KILN_BORDER_CONSTANT &&
        (count < kiln_cost_of(rows, KILN_COST_LAUNCH_ELEMENTS) ||
         count / kiln_cost_of(rows, KILN_COST_BORDER_COST) < count - data_count)) {
        return fill_all(planner, rows, space);
    }
    for (int at = 0; at < space->rank; at++) {
        if (space->axis[at].role == KILN_FIXED) {
            struct kiln_space slabs = without_borders(space, at + 1);
            slabs.axis[at].extent -= slabs.axis[at].source;
            KILN_TRY(kiln_pad_plan_slabs(planner, &slabs, at));
        }
    }
    return KILN_OK;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const struct kiln_space data = kiln_pad_data_of(space);
    KILN_TRY(plan_border(planner, space, kiln_space_count(&data)));
    struct kiln_boxes boxes = {
        .whole = &data, .limit = planner->max_elements, .narrow_offsets = true};
    while (kiln_boxes_next(&boxes)) {
        KILN_TRY(kiln_tiles_plan(planner, kernel, &boxes.box));
    }
    return KILN_OK;
}

const struct kiln_strategy kiln_pad_tiles = {
    .name = "pad.tiles",
    .needs = "at most 6 axes that do not merge",
    .revision = 1,
    .job_bytes = sizeof(kiln_tiles_job),
    .choose = choose,
    .plan = plan,
};

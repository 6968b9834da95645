// pad.rows and pad.short, which write a dense output row by row.
#include "engines/map/map.h"
#include "engines/pad/pad.h"
#include "engines/pad/rows_job.h"
#include "shape/boxes.h"
#include "shape/encode.h"

// The channels of a pixel join the padded axis outside them, and move as one. Returns their count.
static int64_t join_channels(struct kiln_space *space)
{
    const struct kiln_axis inner = space->axis[0];
    struct kiln_axis *outer = &space->axis[1];
    if (space->rank < 2 || inner.role == KILN_FIXED || inner.stride[1] != 1 ||
        outer->stride[1] != inner.extent || outer->role != KILN_FIXED) {
        return 1;
    }
    outer->extent *= inner.extent;
    outer->origin *= inner.extent;
    outer->source *= inner.extent;
    outer->stride[0] = outer->stride[1] = 1;
    kiln_space_remove(space, 0);
    return inner.extent;
}

static bool has_narrow_offsets(const struct kiln_space *space)
{
    int64_t fixed_span = 0;
    for (int at = 0; at < space->rank; at++) {
        const struct kiln_axis *axis = &space->axis[at];
        if (axis->stride[1] < 0 || (axis->role == KILN_FIXED && axis->extent > INT32_MAX / 4)) {
            return false;
        }
        fixed_span += axis->role == KILN_FIXED ? axis->stride[1] * axis->extent : 0;
    }
    // Boxes stay dense only if none but the outermost axis has to be cut.
    struct kiln_space inner = *space;
    inner.rank--;
    return kiln_space_span(&inner, 1) <= INT32_MAX / 4 && fixed_span <= INT32_MAX / 4;
}

static const struct kiln_kernel *choose_rows(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    struct kiln_space rows = *space;
    join_channels(&rows);
    const bool fits = kernel && kiln_space_is_dense(space, 0) && rows.rank <= KILN_PAD_ROWS_RANK &&
                      rows.axis[0].stride[1] == 1 && rows.axis[0].extent >= kernel->lanes &&
                      has_narrow_offsets(&rows);
    return fits ? kernel : NULL;
}

// Whether gathering every output is quicker than pad.tiles, which fills and then copies the data.
static bool beats_tiles(const struct kiln_planner *planner, const struct kiln_space *space)
{
    const struct kiln_space data = kiln_pad_data_of(space);
    const double share = (double)kiln_space_count(&data) / (double)kiln_space_count(space);
    const int64_t size = planner->call->operands[0].element_size;
    if (!kiln_planner_kernel(planner, &kiln_pad_tiles, 0)) {
        return true;
    }
    return kiln_tiles_choose(planner, &kiln_pad_tiles, &data) ? size >= 4 && share <= 0.5
                                                              : (double)size + 5 * share >= 4;
}

static const struct kiln_kernel *choose_short(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy,
                                              const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    struct kiln_space rows = *space;
    join_channels(&rows);
    const int64_t width = rows.axis[0].extent;
    if (!kernel || !kiln_space_is_dense(space, 0) || width < 2 || !has_narrow_offsets(&rows) ||
        planner->call->operands[1].count == 0) {
        return NULL;
    }
    // Gathering costs the same for each element, which is too much for bytes. In long rows few
    // vectors hold a border, and pad.rows is the quicker.
    const bool is_better = choose_rows(planner, &kiln_pad_rows, space)
                               ? width <= kiln_cost_of(kernel, KILN_COST_LONGEST_ROW) &&
                                     planner->call->operands[0].element_size > 1
                               : beats_tiles(planner, space);
    return is_better ? kernel : NULL;
}

// Of the input's elements that a box may copy, or -1 if it has none.
static int32_t highest_offset(const struct kiln_space *box)
{
    int64_t highest = 0;
    for (const struct kiln_axis *axis = box->axis; axis < box->axis + box->rank; axis++) {
        const int64_t extent = axis->role == KILN_FIXED ? axis->source : axis->extent;
        if (extent == 0) {
            return -1;
        }
        highest += (extent - 1) * axis->stride[1];
    }
    return (int32_t)highest;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const union kiln_option_value *options = planner->call->options;
    struct kiln_space rows = *space;
    const int64_t channels = join_channels(&rows);
    struct kiln_boxes boxes = {
        .whole = &rows, .limit = planner->max_elements, .narrow_offsets = true};
    while (kiln_boxes_next(&boxes)) {
        struct kiln_launch launch = kiln_planner_begin(planner, kernel, 2);
        kiln_pad_rows_job job = {.value = options[KILN_PAD_VALUE].bits,
                                 .by_channels = kiln_divisor_of(channels),
                                 .rank = (uint32_t)rows.rank,
                                 .count = (uint32_t)kiln_space_count(&boxes.box),
                                 .mode = options[KILN_PAD_MODE].word,
                                 .channels = (uint32_t)channels,
                                 .stream = kiln_planner_streams(planner, kernel)};
        kiln_space_encode_box(&rows, &boxes.box, KILN_BOX_FIELDS(job), launch.operands);
        job.highest = highest_offset(&boxes.box);
        KILN_TRY(
            KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.count), job));
    }
    return KILN_OK;
}

const struct kiln_strategy kiln_pad_rows = {
    .name = "pad.rows",
    .needs = "a dense output, and contiguous rows of a vector or more",
    .revision = 1,
    .job_bytes = sizeof(kiln_pad_rows_job),
    .choose = choose_rows,
    .plan = plan,
};

const struct kiln_strategy kiln_pad_short = {
    .name = "pad.short",
    .needs = "a dense output, and rows that are short or that pad.rows cannot take",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_pad_rows_job),
    .choose = choose_short,
    .plan = plan,
};

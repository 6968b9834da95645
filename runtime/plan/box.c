// Plans the moves that need coordinates: pad, fill_border, and reverse with axes on the device.
#include "plan/planner.h"

enum { ROWS_RANK = 4, NO_GAP = KILN_MAX_RANK };

struct boxes {
    struct kiln_planner *planner;
    const struct kiln_kernel *kernel;
    const struct kiln_space *whole;
    int64_t unit;
    uint32_t gap_axis;
};

static void fill_axes(const struct boxes *boxes, const struct kiln_space *box,
                      struct kiln_launch *launch)
{
    kiln_box_job *job = &launch->job.box;
    launch->operands[0].base = box->base[0];
    launch->operands[1].base = box->base[1];
    for (int at = 0; at < box->rank; at++) {
        const struct kiln_axis *axis = &box->axis[at];
        const bool fixed = axis->role == KILN_FIXED;
        job->size[at] = (uint32_t)axis->extent;
        job->by_size[at] = kiln_divisor_of(axis->extent);
        job->origin[at] = fixed ? axis->origin : 0;
        job->extent[at] = fixed ? axis->source : axis->extent;
        launch->operands[0].delta[at] = axis->stride[0];
        launch->operands[1].delta[at] = axis->stride[1];
        // Along a fixed axis the kernel itself finds the input's index.
        launch->operands[1].base -=
            fixed ? (axis->origin - boxes->whole->axis[at].origin) * axis->stride[1] : 0;
    }
}

static kiln_status plan_box(void *user, const struct kiln_space *box)
{
    const struct boxes *boxes = user;
    const struct kiln_call *call = boxes->planner->call;
    const int64_t count = kiln_space_count(box);
    struct kiln_launch *launch = NULL;
    KILN_TRY(kiln_planner_add(boxes->planner, boxes->kernel,
                              kiln_planner_groups_for(boxes->planner, boxes->kernel, count),
                              call->input_count == 2 ? 3 : 2, &launch));
    launch->job_size = sizeof(kiln_box_job);
    launch->job.box = (kiln_box_job){
        .value = call->value,
        .by_unit = kiln_divisor_of(boxes->unit),
        .rank = (uint32_t)box->rank,
        .count = (uint32_t)count,
        .gap_axis = boxes->gap_axis,
        .fold = call->op.mode,
        .unit = (uint32_t)boxes->unit,
        .stream = kiln_planner_streams(boxes->planner, boxes->kernel),
    };
    fill_axes(boxes, box, launch);
    if (call->input_count == 0) {
        launch->tensors[1] = 0;
    } else if (call->input_count == 2) {
        const struct kiln_geometry *axes = &call->operands[2];
        launch->operands[2].delta[0] = axes->layout.strides[0];
        launch->job.box.axis_count = (uint32_t)axes->count;
        launch->job.box.signed_axes = axes->desc.type == KILN_I32;
        launch->job.box.innermost_first = (call->op.flags & KILN_INNERMOST_FIRST) != 0;
    }
    return KILN_OK;
}

static kiln_status plan_boxes(struct boxes boxes)
{
    return kiln_space_each_box(boxes.whole, boxes.planner->max_elements, boxes.kernel->lanes > 1,
                               plan_box, &boxes);
}

// Makes an axis run from `before` indices ahead of the data to `after` past it.
static void extend(struct kiln_axis *axis, int64_t before, int64_t after)
{
    axis->role = KILN_FIXED;
    axis->source = axis->extent;
    axis->origin = -before;
    axis->extent += before + after;
}

// The channels of a pixel join the padded axis outside them, and move as one unit.
static int64_t join_unit(struct kiln_space *space)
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

static bool suits_rows(const struct kiln_space *space, const struct kiln_kernel *kernel)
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
    return space->rank <= ROWS_RANK && kiln_space_span(&inner, 1) <= INT32_MAX / 4 &&
           fixed_span <= INT32_MAX / 4 && space->axis[0].stride[1] == 1 &&
           space->axis[0].extent >= kernel->lanes;
}

kiln_status kiln_plan_pad(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_space_of(call, 1, 1);
    for (int32_t axis = 0; axis < call->rank; axis++) {
        struct kiln_axis *own = &space.axis[call->rank - 1 - axis];
        own->stride[0] = call->operands[0].layout.strides[axis];
        if (call->op.before[axis] + call->op.after[axis] > 0) {
            extend(own, call->op.before[axis], call->op.after[axis]);
        }
    }
    kiln_space_simplify(&space);

    const struct kiln_kernel *rows = kiln_planner_kernel(planner, "rows", 0);
    struct kiln_space joined = space;
    const int64_t unit = join_unit(&joined);
    if (rows && kiln_space_is_dense(&space, 0) && suits_rows(&joined, rows)) {
        return plan_boxes((struct boxes){planner, rows, &joined, unit, NO_GAP});
    }
    return plan_boxes(
        (struct boxes){planner, kiln_planner_kernel(planner, "general", 0), &space, 1, NO_GAP});
}

// One launch for each axis fills the two slabs at its ends, with the corners that they share with
// the axes inside it. Only the data is ever read, so the launches do not depend on each other.
kiln_status kiln_plan_fill_border(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_space_of(call, 0, 0);
    space.operands = 2;
    for (int at = 0; at < space.rank; at++) {
        space.axis[at].stride[1] = space.axis[at].stride[0];
    }
    for (int at = 0; at < space.rank && call->op.mode != KILN_BORDER_UNDEFINED; at++) {
        const int64_t before = call->op.before[call->rank - 1 - at];
        const int64_t after = call->op.after[call->rank - 1 - at];
        extend(&space.axis[at], before, after);
        space.base[0] -= before * space.axis[at].stride[0];
        struct kiln_space slabs = space;
        slabs.axis[at].extent = before + after;
        if (kiln_space_count(&slabs) > 0) {
            KILN_TRY(plan_boxes((struct boxes){planner, kiln_planner_kernel(planner, "general", 0),
                                               &slabs, 1, (uint32_t)at}));
        }
    }
    return KILN_OK;
}

kiln_status kiln_plan_device_axes(struct kiln_planner *planner)
{
    struct kiln_space space = kiln_space_of(planner->call, 0, 1);
    for (int at = 0; at < space.rank; at++) {
        extend(&space.axis[at], 0, 0);
    }
    return plan_boxes(
        (struct boxes){planner, kiln_planner_kernel(planner, "dynamic", 0), &space, 1, NO_GAP});
}

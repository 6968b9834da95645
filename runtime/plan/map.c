// Plans elementwise ops, and the moves that are a copy between two sets of strides.
#include "plan/planner.h"

// Limits that the templates were written to.
enum { ROWS_RANK = 5, PIXELS_RANK = 4, TRANSPOSE_RANK = 6, MAX_REVERSED = 4, CHANNEL_SLOT = 7 };

// What a strategy makes of a box.
struct choice {
    const struct kiln_kernel *kernel;
    struct kiln_space walk;
    struct kiln_axis taken[2]; // Axes that the kernel handles outside the walk.
    int taken_count;
    int64_t groups; // 0 for one lane per element of the walk.
};

typedef bool (*strategy)(const struct kiln_planner *planner, struct choice *choice);

static bool moves(const struct kiln_planner *planner)
{
    const uint32_t engine = planner->call->record->engine;
    return engine != KILN_ENGINE_MAP && engine != KILN_ENGINE_FILL;
}

static void take_axis(struct choice *choice, int axis)
{
    choice->taken[choice->taken_count++] = choice->walk.axis[axis];
    kiln_space_remove(&choice->walk, axis);
}

// The outer axis along which the input is contiguous, or 0.
static int contiguous_axis(const struct kiln_space *space)
{
    int axis = space->rank - 1;
    while (axis > 0 && space->axis[axis].stride[1] != 1) {
        axis--;
    }
    return axis;
}

static bool try_flat(const struct kiln_planner *planner, struct choice *choice)
{
    for (int operand = 0; operand < choice->walk.operands; operand++) {
        if (!kiln_space_is_dense(&choice->walk, operand)) {
            return false;
        }
    }
    choice->kernel = kiln_planner_kernel(planner, "flat", 0);
    return choice->kernel;
}

static bool shuffles(const struct kiln_planner *planner, int64_t channels, int64_t pixel,
                     int64_t channel)
{
    if (moves(planner)) {
        return (pixel == channels && kiln_abs(channel) == 1) ||
               (pixel == -channels && channel == 1) || pixel == 1;
    }
    return (pixel == channels && channel == 1) || (pixel == 1 && channel == 0) || pixel == 0;
}

// The pixel kernels are slow where a vector crosses the end of a row, and on a GPU so are the
// work-items beside it. So rows must be long, or a whole number of vectors.
static bool has_long_rows(const struct choice *choice)
{
    if (!choice->kernel || choice->walk.rank > PIXELS_RANK) {
        return false;
    }
    const int64_t lanes = choice->kernel->lanes;
    const int64_t pixels = choice->walk.axis[0].extent;
    return pixels % lanes == 0 ||
           pixels >= lanes * (choice->kernel->serial || choice->walk.rank == 1 ? 8 : 64);
}

static bool try_pixels(const struct kiln_planner *planner, struct choice *choice)
{
    const struct kiln_space *space = &choice->walk;
    const int64_t channels = space->axis[0].extent;
    if (space->rank < 2 || channels > 4 || !kiln_space_is_dense(space, 0)) {
        return false;
    }
    for (int input = 1; input < space->operands; input++) {
        if (!shuffles(planner, channels, space->axis[1].stride[input],
                      space->axis[0].stride[input])) {
            return false;
        }
    }
    take_axis(choice, 0);
    choice->kernel = kiln_planner_kernel(planner, "pixels", (int)channels);
    return has_long_rows(choice);
}

// The axis of the first input's channels, where its pixels are `width` elements apart, or 0.
static int channel_axis(const struct kiln_space *space, int64_t width)
{
    int axis = space->rank - 1;
    while (axis > 0 &&
           (kiln_abs(space->axis[axis].stride[1]) != 1 || space->axis[axis].extent > width)) {
        axis--;
    }
    return axis;
}

static bool try_planar(const struct kiln_planner *planner, struct choice *choice)
{
    struct kiln_space *space = &choice->walk;
    const int64_t *pixel = space->axis[0].stride;
    const int64_t width = kiln_abs(pixel[1]);
    bool fits = pixel[0] == 1 && (width == 3 || width == 4);
    for (int input = 2; input < space->operands; input++) {
        fits = fits && (pixel[input] == 0 || pixel[input] == 1);
    }
    if (!fits) {
        return false;
    }
    const int axis = channel_axis(space, width);
    if (axis == 0) {
        choice->taken[choice->taken_count++] = (struct kiln_axis){.extent = 1};
    } else {
        // Reversed channels are the same planes, written in the other order.
        if (space->axis[axis].stride[1] < 0) {
            kiln_space_flip(space, axis);
        }
        take_axis(choice, axis);
    }
    choice->kernel = kiln_planner_kernel(planner, "planar", (int)width);
    return has_long_rows(choice);
}

static bool try_transpose(const struct kiln_planner *planner, struct choice *choice)
{
    const struct kiln_axis *axes = choice->walk.axis;
    const int axis = contiguous_axis(&choice->walk);
    const int64_t along = axes[0].extent;
    const int64_t across = axes[axis].extent;
    if (axis == 0 || axes[0].stride[0] != 1 || kiln_abs(axes[0].stride[1]) <= 1 ||
        kiln_min(along, across) < 16) {
        return false;
    }
    choice->kernel = kiln_planner_kernel(planner, "transpose", 0);
    if (!choice->kernel || choice->kernel->tile == 0) {
        return false;
    }
    take_axis(choice, axis);
    take_axis(choice, 0);
    kiln_space_simplify(&choice->walk);
    choice->groups = kiln_space_count(&choice->walk) * kiln_ceil_div(along, choice->kernel->tile) *
                     kiln_ceil_div(across, choice->kernel->tile);
    return choice->walk.rank <= TRANSPOSE_RANK;
}

// The kernel for k reversed axes walks 2k + 1 axes. One for more serves too.
static const struct kiln_kernel *move_rows_kernel(const struct kiln_planner *planner,
                                                  const struct kiln_space *space)
{
    int reversed = 0;
    for (int axis = 0; axis < space->rank; axis++) {
        reversed += space->axis[axis].stride[1] < 0;
    }
    const int least = (int)kiln_max(space->rank / 2, 1);
    const struct kiln_kernel *kernel =
        reversed > least ? kiln_planner_kernel(planner, "rows", reversed) : NULL;
    for (int count = least; !kernel && count <= MAX_REVERSED; count++) {
        kernel = kiln_planner_kernel(planner, "rows", count);
    }
    return kernel;
}

// The elements in the innermost `axes` axes.
static int64_t inner_count(const struct kiln_space *space, int axes)
{
    int64_t count = 1;
    for (int at = 0; at < axes && at < space->rank; at++) {
        count *= space->axis[at].extent;
    }
    return count;
}

static bool stages(const struct choice *choice)
{
    const int64_t row = choice->walk.axis[0].extent;
    const int64_t lanes = choice->kernel->lanes;
    return choice->kernel->serial && row <= KILN_MAX_STAGED_ROW &&
           (row % lanes != 0 || row <= 2 * lanes) && kiln_space_is_dense(&choice->walk, 0);
}

static bool try_rows(const struct kiln_planner *planner, struct choice *choice)
{
    const struct kiln_space *space = &choice->walk;
    choice->kernel = moves(planner)             ? move_rows_kernel(planner, space)
                     : space->rank <= ROWS_RANK ? kiln_planner_kernel(planner, "rows", 0)
                                                : NULL;
    return choice->kernel && (stages(choice) || inner_count(space, 2) >= choice->kernel->lanes);
}

static bool try_general(const struct kiln_planner *planner, struct choice *choice)
{
    choice->kernel = kiln_planner_kernel(planner, "general", 0);
    return true;
}

static void fill_job(const struct kiln_planner *planner, const struct choice *choice,
                     struct kiln_launch *launch)
{
    const struct kiln_space *walk = &choice->walk;
    kiln_map_job *job = &launch->job.map;
    launch->job_size = sizeof *job;
    job->scale = planner->call->scale;
    job->levels = (uint32_t)walk->rank - 1;
    job->count = (uint32_t)kiln_space_count(walk);
    job->inner = (uint32_t)walk->axis[0].extent;
    job->plane = (uint32_t)inner_count(walk, 2);
    job->cube = (uint32_t)inner_count(walk, 3);
    job->staged = stages(choice);
    job->reciprocal = (uint32_t)kiln_ceil_div(1 << 16, kiln_min(job->inner, choice->kernel->lanes));
    job->period[1] = kiln_divisor_of(job->inner);
    job->period[2] = kiln_divisor_of(job->plane);
    job->period[3] = kiln_divisor_of(job->cube);
    kiln_space_encode(walk, false, job->period, launch->operands);
    for (int operand = 0; operand < walk->operands; operand++) {
        const int64_t stride = walk->axis[0].stride[operand];
        job->lowest[operand] = (int32_t)kiln_space_lowest(walk, operand);
        job->highest[operand] = job->lowest[operand] + (int32_t)kiln_space_span(walk, operand);
        job->dense |= (uint32_t)kiln_space_is_dense(walk, operand) << operand;
        job->gather |=
            stride != 1 && (operand == 0 || (stride != 0 && (stride != -1 || !moves(planner))));
        for (int at = 0; at < choice->taken_count; at++) {
            launch->operands[operand].delta[CHANNEL_SLOT + 1 - choice->taken_count + at] =
                choice->taken[at].stride[operand];
        }
    }
    if (choice->taken_count > 0) {
        job->plane = (uint32_t)choice->taken[0].extent;
    }
    if (choice->taken_count == 2) {
        job->inner = (uint32_t)choice->taken[1].extent;
    }
}

static kiln_status plan_box(void *user, const struct kiln_space *box)
{
    static const strategy for_maps[] = {try_flat, try_pixels, try_planar, try_rows, try_general};
    static const strategy for_moves[] = {try_pixels, try_planar, try_transpose, try_rows,
                                         try_general};
    struct kiln_planner *planner = user;
    struct kiln_space space = *box;
    kiln_space_simplify(&space);
    struct choice choice;
    const strategy *next = moves(planner) ? for_moves : for_maps;
    do {
        choice = (struct choice){.walk = space};
    } while (!(*next++)(planner, &choice));

    const int64_t groups = choice.groups ? choice.groups
                                         : kiln_planner_groups_for(planner, choice.kernel,
                                                                   kiln_space_count(&choice.walk));
    struct kiln_launch *launch = NULL;
    KILN_TRY(kiln_planner_add(planner, choice.kernel, groups, space.operands, &launch));
    fill_job(planner, &choice, launch);
    launch->job.map.stream =
        kiln_planner_streams(planner, choice.kernel) && kiln_space_is_dense(&space, 0);
    return KILN_OK;
}

kiln_status kiln_plan_map(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_space_of(call, 0, (int)call->input_count);
    for (int32_t axis = 0; axis < call->rank; axis++) {
        struct kiln_axis *own = &space.axis[call->rank - 1 - axis];
        if (call->record->engine == KILN_ENGINE_PERMUTE) {
            space.axis[call->rank - 1 - call->order[axis]].stride[0] =
                call->operands[0].layout.strides[axis];
        } else if (call->axes >> axis & 1) {
            space.base[1] += own->stride[1] * (own->extent - 1);
            own->stride[1] = -own->stride[1];
        }
    }
    // Any order gives the same result, so take the one that writes memory front to back.
    for (int axis = 0; axis < space.rank; axis++) {
        if (space.axis[axis].stride[0] < 0) {
            kiln_space_flip(&space, axis);
        }
    }
    kiln_space_sort(&space, 0);
    kiln_space_simplify(&space);
    return kiln_space_each_box(&space, planner->max_elements, true, plan_box, planner);
}

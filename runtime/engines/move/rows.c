// move.rows: map.rows, with a variant for each depth of walk.
#include "engines/map/map.h"
#include "engines/map/rows_job.h"
#include "engines/move/move.h"

// Variant k walks 2k + 1 axes, which is enough for k reversed groups in a dense tensor.
static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    int reversed = 0;
    for (int axis = 0; axis < space->rank; axis++) {
        reversed += space->axis[axis].stride[1] < 0;
    }
    const int least = (int)kiln_max(space->rank / 2, 1);
    const struct kiln_kernel *kernel =
        reversed > least ? kiln_planner_kernel(planner, strategy, reversed) : NULL;
    for (int variant = least; !kernel && variant <= KILN_ROWS_VARIANTS; variant++) {
        kernel = kiln_planner_kernel(planner, strategy, variant);
    }
    return kiln_rows_suit(kernel, space) ? kernel : NULL;
}

const struct kiln_strategy kiln_move_rows = {
    .name = "move.rows",
    .needs = "a whole vector in the two innermost axes",
    .revision = 1,
    .job_bytes = sizeof(kiln_rows_job),
    .choose = choose,
    .plan = kiln_rows_plan,
};

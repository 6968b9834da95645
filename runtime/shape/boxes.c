#include "shape/boxes.h"

// The axis to halve next, or -1 if the box fits a launch.
static int axis_to_halve(const struct kiln_space *space, int64_t limit, bool narrow_offsets)
{
    int chosen = space->rank - 1;
    if (kiln_space_count(space) > limit) {
        while (space->axis[chosen].extent == 1) {
            chosen--;
        }
        return chosen;
    }
    for (int operand = 0; narrow_offsets && operand < space->operands; operand++) {
        if (kiln_space_span(space, operand) > INT32_MAX / 2) {
            for (int at = 0; at < space->rank; at++) {
                chosen = kiln_axis_reach(&space->axis[at], operand) >
                                 kiln_axis_reach(&space->axis[chosen], operand)
                             ? at
                             : chosen;
            }
            return chosen;
        }
    }
    return -1;
}

bool kiln_boxes_next(struct kiln_boxes *boxes)
{
    if (boxes->has_begun) {
        while (boxes->cuts > 0 && boxes->takes_second[boxes->cuts - 1]) {
            boxes->cuts--;
        }
        if (boxes->cuts == 0) {
            return false;
        }
        boxes->takes_second[boxes->cuts - 1] = true;
    }
    boxes->has_begun = true;
    boxes->box = *boxes->whole;
    for (int cut = 0;; cut++) {
        const int axis = axis_to_halve(&boxes->box, boxes->limit, boxes->narrow_offsets);
        if (axis < 0) {
            return true;
        }
        if (cut == boxes->cuts) {
            boxes->takes_second[boxes->cuts++] = false;
        }
        const int64_t extent = boxes->box.axis[axis].extent;
        const int64_t first = boxes->takes_second[cut] ? extent / 2 : 0;
        kiln_space_narrow(&boxes->box, axis, first, first ? extent - first : extent / 2);
    }
}

// Runs a call on the fixture's device and holds it to the reference.
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include "support/call.h"

// Null, and a failed test, if the call cannot be planned.
kiln_plan *plan_call(const call *self);

kiln_plan_info info_of(const kiln_plan *plan);

// Checks the output's elements, that no other byte changed, and that inference agrees.
void check_plan(const call *self, kiln_plan *plan);

void check_call(const call *self);

// Gives the call a dense output, which must hold these values and satisfy the reference too.
void check_gives(call *self, kiln_type type, value_list expected);

#endif

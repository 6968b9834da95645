// Random parameters and outputs, for the ops that have a formula.
#include "reference/formula.h"
#include "support/draw.h"
#include "support/random.h"

#include <math.h>

static kiln_scalar draw_param(kiln_type type)
{
    if (type == KILN_BOOL) {
        return kiln_int(one_in(2));
    }
    if (is_class(type, CLASS_INTEGER)) {
        return kiln_int((int64_t)saturate_to(type, (number)random_between(-100, 120)));
    }
    return one_in(4) ? kiln_int(random_between(-3, 3)) : kiln_real(8 * random_fraction() - 4);
}

void draw_params(call *self, const signature *types)
{
    const formula *rule = formula_of(types->op);
    for (size_t i = 0; i < KILN_MAX_PARAMS && rule->params[i].name; i++) {
        const formula_param *param = &rule->params[i];
        if (isnan(param->fallback) || !one_in(3)) {
            call_param(self, param->name, draw_param(param->type ? param->type : types->inputs[0]));
        }
    }
}

void draw_output(call *self, kiln_type type)
{
    const kiln_desc inferred = call_output(self, type)->desc;
    if (self->inputs[0].desc.type != type || one_in(2)) {
        self->output.desc = draw_typed(inferred, type);
    }
}

#include "engines/reduce/reference.h"
#include "reference/formula.h"

#include <math.h>

// The state of one output element.
typedef struct fold {
    combine_kind combine;
    int64_t count;
    number real;
    number magnitude; // Of the terms of a sum.
    uint64_t wrapped;
    int128 exact; // The sum of integers, for a mean.
    int64_t best_index;
} fold;

static fold fold_start(combine_kind combine)
{
    const bool from_one = combine == COMBINE_PROD || combine == COMBINE_ALL;
    return (fold){.combine = combine, .real = from_one, .wrapped = from_one};
}

static void fold_term(fold *state, number term, uint64_t wrapped_term)
{
    state->real += term;
    state->magnitude += fabsl(term);
    state->wrapped += wrapped_term;
}

static void fold_candidate(fold *state, number value, bool is_better)
{
    if (state->count == 0 || (!isnan(state->real) && (isnan(value) || is_better))) {
        state->real = value;
        state->best_index = state->count;
    }
}

// `bits` is the value in two's complement, if it is an integer.
static void fold_value(fold *state, number value, uint64_t bits)
{
    switch (state->combine) {
    case COMBINE_SUM_SQUARE:
    case COMBINE_L2:
        fold_term(state, value * value, bits * bits);
        break;
    case COMBINE_L1:
        fold_term(state, fabsl(value), value < 0 ? 0 - bits : bits);
        break;
    case COMBINE_PROD:
        state->real *= value;
        state->wrapped *= bits;
        break;
    case COMBINE_MIN:
    case COMBINE_ARGMIN:
        fold_candidate(state, value, value < state->real);
        break;
    case COMBINE_MAX:
    case COMBINE_ARGMAX:
        fold_candidate(state, value, value > state->real);
        break;
    case COMBINE_ANY:
        state->real = state->real != 0 || value != 0;
        break;
    case COMBINE_ALL:
        state->real = state->real != 0 && value != 0;
        break;
    case COMBINE_BIT_XOR:
        state->wrapped ^= bits;
        break;
    case COMBINE_FMAX_FROM_ZERO:
        state->real = fmaxl(state->real, value);
        break;
    default:
        fold_term(state, value, bits);
        state->exact += value < 0 ? (int64_t)bits : (int128)bits;
    }
    state->count++;
}

static estimate integer_total(const trial *self, const fold *state)
{
    const kiln_type output = self->output->desc.type;
    if (state->combine != COMBINE_MEAN) {
        return (estimate){.value = wrap_to(output, state->wrapped)};
    }
    if (!is_class(output, CLASS_INTEGER)) {
        const number mean = (number)state->exact / (number)state->count;
        return (estimate){.value = mean, .error = 4 * ulp_of(KILN_F32, mean)};
    }
    const int128 mean = state->count ? state->exact / state->count : 0;
    return (estimate){.value = wrap_to(output, (uint64_t)mean)};
}

static estimate real_total(const fold *state, kiln_type precision)
{
    // The manual's bound for f32, and the same number of ulps for f64.
    const number bound = precision == KILN_F64 ? 4e-6L * 0x1p-29L : 4e-6L;
    const number count = (number)state->count;
    estimate total = {.value = state->real, .error = bound * state->magnitude};
    if (state->combine == COMBINE_PROD) {
        total.error = fabsl(total.value) * (count + 1) * ulp_of(precision, 1);
    } else if (state->combine == COMBINE_MEAN) {
        total.value /= count;
        total.error = total.error / count + 3 * ulp_of(precision, total.value);
    } else if (state->combine == COMBINE_L2) {
        total.value = isinf(round_to_float(precision, total.value)) ? INFINITY : sqrtl(total.value);
        total.error = bound * total.value;
    }
    if (!isfinite(total.value)) {
        total.error = 0;
    }
    return total;
}

static estimate fold_finish(const trial *self, const fold *state, kiln_type precision,
                            bool integers)
{
    const kiln_desc *input = &self->inputs[0].desc;
    const kiln_desc *output = &self->output->desc;
    switch (state->combine) {
    case COMBINE_ARGMIN:
    case COMBINE_ARGMAX:
        return (estimate){.value = (number)state->best_index};
    case COMBINE_MIN:
    case COMBINE_MAX:
    case COMBINE_ANY:
    case COMBINE_ALL:
    case COMBINE_FMAX_FROM_ZERO:
        return (estimate){.value = state->real, .exact_code = input->step == output->step};
    default:
        return integers && state->combine != COMBINE_L2 ? integer_total(self, state)
                                                        : real_total(state, precision);
    }
}

bool judge_reduce(trial *self)
{
    const formula *rule = formula_of(self->op.name);
    const kiln_desc whole = trial_shape(self);
    const unsigned reduced = axis_mask(&self->op, whole.rank);
    const bool has_terms = element_count(&whole) > 0;
    const bool is_arg = rule->combine == COMBINE_ARGMIN || rule->combine == COMBINE_ARGMAX;
    const bool integers = !is_arg && (has_only_integer_inputs(self) ||
                                      is_class(self->output->desc.type, CLASS_INTEGER));
    arguments in = arguments_of(self, rule);
    int64_t index[KILN_MAX_RANK] = {0};
    int64_t position = 0;
    do {
        fold state = fold_start(rule->combine);
        for (bool more = has_terms; more; more = next_index(&whole, reduced, index)) {
            arguments_load(&in, self, whole.rank, index);
            const number value = rule->value(&in);
            fold_value(&state, value, integers ? bits_of(value) : 0);
        }
        if (!judge_element(self, position++, fold_finish(self, &state, in.precision, integers))) {
            return false;
        }
    } while (next_index(&whole, ~reduced, index));
    return true;
}

kiln_desc reduced_shape(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count)
{
    const kiln_desc whole = broadcast_shape(inputs, input_count);
    kiln_desc output = kiln_desc_make(KILN_NO_TYPE, 0, NULL);
    for (int32_t axis = 0; axis < whole.rank; axis++) {
        if (!(axis_mask(op, whole.rank) >> axis & 1)) {
            output.shape[output.rank++] = whole.shape[axis];
        } else if (op->flags & KILN_KEEP_DIMS) {
            output.shape[output.rank++] = 1;
        }
    }
    return output;
}

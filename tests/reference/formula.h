// Elementwise ops and reductions, each as a row: a function of one element, and its error bound.
#ifndef REFERENCE_FORMULA_H
#define REFERENCE_FORMULA_H

#include "reference/reference.h"

typedef struct arguments {
    number x[KILN_MAX_INPUTS];
    number imaginary[KILN_MAX_INPUTS];
    number param[KILN_MAX_PARAMS];
    kiln_type precision; // f64 if any operand is, else f32.
} arguments;

typedef enum combine_kind {
    COMBINE_NONE,
    COMBINE_SUM,
    COMBINE_SUM_SQUARE,
    COMBINE_MEAN,
    COMBINE_PROD,
    COMBINE_L1,
    COMBINE_L2,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_ARGMIN,
    COMBINE_ARGMAX,
    COMBINE_ANY,
    COMBINE_ALL,
    COMBINE_BIT_XOR,
    COMBINE_FMAX_FROM_ZERO
} combine_kind;

typedef struct formula_param {
    const char *name;
    kiln_type type;  // KILN_NO_TYPE: that of the input's values.
    number fallback; // NaN if it must be set.
} formula_param;

typedef struct formula {
    const char *name;
    number (*value)(const arguments *in);
    uint64_t (*wrapped)(uint64_t a, uint64_t b); // For integers, where `value` could lose bits.
    combine_kind combine;
    double ulps;
    double inexact_division_ulps;
    double scaled_error; // Times max(1, |x|).
    bool unsigned_zero;
    formula_param params[KILN_MAX_PARAMS];
} formula;

#define FORMULA(name, expression)                                                                  \
    static number name(const arguments *in)                                                        \
    {                                                                                              \
        const number *x = in->x;                                                                   \
        return (number)(expression);                                                               \
    }

// Both end with a row that has no name.
extern const formula built_in_formulas[];
extern const formula own_formulas[];

// Null for an op that has none.
const formula *formula_of(const char *name);

// The parameters and precision of a trial.
arguments arguments_of(const trial *self, const formula *rule);

void arguments_load(arguments *in, const trial *self, int32_t rank, const int64_t *index);

bool has_only_integer_inputs(const trial *self);

#endif

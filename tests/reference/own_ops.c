// The ops that the manifests in tests/bundles declare. Each repeats its expression in C, with the
// types that docs/own-ops.md promises, so the results are exact.
#include "reference/formula.h"

#include <math.h>

#define F32(i) ((float)x[i])
#define INT(i) ((int32_t)x[i])
#define PARAM(i) (in->param[i])

static number eight_params(const arguments *in)
{
    const int64_t whole = (int64_t)(in->x[0] * PARAM(0) + PARAM(1) + PARAM(2) + PARAM(3));
    const float scaled = (float)whole * (float)PARAM(4) + (float)PARAM(5);
    return PARAM(6) != 0 ? -scaled : scaled + (float)PARAM(7);
}

// clang-format off
FORMULA(normalize, (F32(0) - F32(1)) * F32(2))
FORMULA(threshold, x[0] > PARAM(0) ? 255 : 0)
FORMULA(eight_inputs,
        x[7] != 0 ? (float)(INT(0) + INT(1) + INT(2)) * F32(4) : F32(3) * F32(5) - F32(6))
FORMULA(truth, (x[0] > x[1]) + 2 * (x[0] != 0 && x[1] < 1) - 4 * (x[0] == 0))
FORMULA(midpoint, floorl((x[0] + x[1]) / 2))
FORMULA(saturating_add, fminl(x[0] + x[1], 255))
FORMULA(plus, x[0] + x[1])
FORMULA(unfused, F32(0) * F32(1) + F32(2))
FORMULA(fused, fmaf(F32(0), F32(1), F32(2)))
FORMULA(tenth, in->precision == KILN_F64 ? (double)x[0] * 0.1 : F32(0) * 0.1F)
FORMULA(power, F32(0) * F32(0) + (float)in->imaginary[0] * (float)in->imaginary[0])
FORMULA(stretch, F32(0) * 2 + 1)
FORMULA(difference, F32(0) - F32(1))
FORMULA(squared_distance, (F32(0) - F32(1)) * (F32(0) - F32(1)))
FORMULA(distance_to_target, fabsf(F32(0) - (float)PARAM(0)))
FORMULA(is_above, x[0] > PARAM(0))
FORMULA(weighted, F32(0) * F32(1))
FORMULA(itself, x[0])
FORMULA(magnitude, fabsl(x[0]))
// clang-format on

const formula own_formulas[] = {
    {.name = "normalize", .value = normalize},
    {.name = "threshold", .value = threshold, .params = {{"level", KILN_F32, 0.5L}}},
    {.name = "eight_inputs", .value = eight_inputs},
    {.name = "eight_params",
     .value = eight_params,
     .params = {{"gain", KILN_I16, NAN},
                {"small", KILN_U8, 3},
                {"negative", KILN_I8, -4},
                {"wide", KILN_I64, 5000000000},
                {"factor", KILN_F32, 0.25L},
                {"shift", KILN_F32, -1.5L},
                {"flip", KILN_BOOL, 0},
                {"count", KILN_U32, 7}}},
    {.name = "truth", .value = truth},
    {.name = "midpoint", .value = midpoint},
    {.name = "saturating_add", .value = saturating_add},
    {.name = "plus", .value = plus},
    {.name = "unfused", .value = unfused},
    {.name = "fused", .value = fused},
    {.name = "tenth", .value = tenth},
    {.name = "power", .value = power},
    {.name = "stretch", .value = stretch},

    {.name = "squared_distance", .value = squared_distance, .combine = COMBINE_SUM},
    {.name = "euclidean", .value = difference, .combine = COMBINE_L2},
    {.name = "nearest",
     .value = distance_to_target,
     .combine = COMBINE_ARGMIN,
     .params = {{"target", KILN_F32, 1}}},
    {.name = "count_above",
     .value = is_above,
     .combine = COMBINE_SUM,
     .params = {{"level", KILN_F32, 0}}},
    {.name = "any_differ", .value = difference, .combine = COMBINE_ANY},
    {.name = "weighted_mean", .value = weighted, .combine = COMBINE_MEAN},
    {.name = "checksum", .value = itself, .combine = COMBINE_BIT_XOR},
    {.name = "peak", .value = magnitude, .combine = COMBINE_FMAX_FROM_ZERO},
    {.name = NULL},
};

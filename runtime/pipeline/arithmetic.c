// Computes one row of a pipeline's sizes from two earlier ones.
#include "pipeline/pipeline.h"

static kiln_status whole_result(uint32_t kind, int64_t left, int64_t right, int64_t *result)
{
    bool overflows = false;
    switch (kind) {
    case KILN_SIZE_ADD:
        overflows = __builtin_add_overflow(left, right, result);
        break;
    case KILN_SIZE_MULTIPLY:
        overflows = __builtin_mul_overflow(left, right, result);
        break;
    case KILN_SIZE_DIVIDE:
        if (right == 0) {
            return KILN_INVALID("a size is divided by zero");
        }
        overflows = left == INT64_MIN;
        *result = overflows ? 0 : left / right - (left % right != 0 && (left < 0) != (right < 0));
        break;
    case KILN_SIZE_MIN:
        *result = kiln_min(left, right);
        break;
    case KILN_SIZE_MAX:
        *result = kiln_max(left, right);
        break;
    case KILN_SIZE_GATE:
        *result = left != 0 ? right : 0;
        break;
    default:
        *result = left == 1 ? right : left;
    }
    return overflows ? KILN_INVALID("a size overflows") : KILN_OK;
}

// The runtime does not link libm. Past 2^52 every double is whole.
static double round_down(double x)
{
    const double truncated = x > -0x1p52 && x < 0x1p52 ? (double)(int64_t)x : x;
    return truncated > x ? truncated - 1 : truncated;
}

static double real_result(uint32_t kind, double left, double right)
{
    switch (kind) {
    case KILN_SIZE_TO_F32:
        return (float)left;
    case KILN_SIZE_REAL_ADD:
        return left + right;
    case KILN_SIZE_REAL_MULTIPLY:
        return left * right;
    case KILN_SIZE_REAL_DIVIDE:
        return left / right;
    case KILN_SIZE_REAL_MAX:
        return left > right || __builtin_isnan(left) ? left : right;
    case KILN_SIZE_SQRT:
        return __builtin_sqrt(left);
    default:
        return round_down(left);
    }
}

kiln_status kiln_size_compute(uint32_t kind, int64_t left, int64_t right, int64_t *result)
{
    union {
        int64_t bits;
        double real;
    } a = {left}, b = {right}, computed;
    if (kind < KILN_SIZE_TO_REAL || kind == KILN_SIZE_GATE) {
        return whole_result(kind, left, right, result);
    }
    if (kind == KILN_SIZE_TRUNCATE) {
        const bool fits = a.real >= -0x1p63 && a.real < 0x1p63;
        *result = fits ? (int64_t)a.real : 0;
        return fits ? KILN_OK : KILN_INVALID("a size is computed as %g", a.real);
    }
    computed.real = kind == KILN_SIZE_TO_REAL ? (double)left : real_result(kind, a.real, b.real);
    *result = computed.bits;
    return KILN_OK;
}

// mul's options.
#include "engines/map/map.h"

#include <float.h>

enum { SCALE, ROUND, OVERFLOW };

const struct kiln_option kiln_scale_options[] = {
    [SCALE] = {.name = "scale",
               .kind = KILN_OPTION_RATIO,
               .help = "multiplies the product, as in 0.5 or 1/255"},
    [ROUND] = {.name = "round",
               .kind = KILN_OPTION_WORD,
               .help = "how an integer product is rounded",
               .words = (const char *const[]){"half-even", "half-up", "zero", NULL}},
    [OVERFLOW] = {.name = "overflow",
                  .kind = KILN_OPTION_WORD,
                  .help = "what an integer product does past its range",
                  .words = (const char *const[]){"wrap", "saturate", NULL}},
    {0},
};

// Negative if the ratio has no finite value. Adding zero turns -0 into 0.
static double factor_of(kiln_ratio ratio)
{
    const bool is_finite = ratio.denominator != 0 && ratio.denominator - ratio.denominator == 0;
    const double factor = is_finite ? ratio.numerator / ratio.denominator + 0.0 : -1;
    return factor <= DBL_MAX ? factor : -1;
}

static void classify(kiln_ratio ratio, kiln_rounding rounding, kiln_scale *scale)
{
    const bool nearest = rounding != KILN_ROUND_ZERO;
    scale->kind = ratio.numerator == ratio.denominator ? KILN_SCALE_ONE : KILN_SCALE_OTHER;
    scale->bias = nearest;
    // 255 is odd, so there are no ties.
    if (ratio.numerator * 255 == ratio.denominator) {
        scale->kind = KILN_SCALE_BY_255;
        scale->bias = nearest ? 127 : 0;
    }
    for (uint32_t shift = 1; shift <= 15; shift++) {
        if (ratio.numerator * (1 << shift) == ratio.denominator) {
            scale->kind = KILN_SCALE_SHIFT;
            scale->shift = shift;
            scale->even_bias = rounding == KILN_ROUND_HALF_EVEN;
            scale->bias = nearest ? (1U << (shift - 1)) - scale->even_bias : 0;
            scale->negative_bias = nearest ? 0 : (1U << shift) - 1;
        }
    }
}

kiln_scale kiln_scale_of(const struct kiln_call *call)
{
    kiln_scale scale = {0};
    if (call->rules->options == kiln_scale_options) {
        const double factor = factor_of(call->options[SCALE].ratio);
        memcpy(&scale.wide_factor, &factor, sizeof factor);
        scale.factor = (float)factor;
        scale.saturate = call->options[OVERFLOW].word == KILN_SATURATE;
        classify(call->options[SCALE].ratio, (kiln_rounding)call->options[ROUND].word, &scale);
    }
    return scale;
}

kiln_status kiln_scale_check(const struct kiln_call *call, kiln_type output)
{
    const kiln_ratio ratio = call->options[SCALE].ratio;
    if (factor_of(ratio) < 0) {
        return KILN_INVALID("the scale %g/%g is negative or not finite", ratio.numerator,
                            ratio.denominator);
    }
    const uint32_t kind = kiln_scale_of(call).kind;
    const int64_t size = call->operands[1].element_size;
    if (kiln_type_is_integer(output) && size >= 4 && kind != KILN_SCALE_ONE &&
        (size == 8 || kind == KILN_SCALE_OTHER)) {
        return KILN_FAIL(KILN_UNSUPPORTED, "%s does not take the scale %g/%g, only %s",
                         kiln_type_name(call->operands[1].desc.type), ratio.numerator,
                         ratio.denominator, size == 8 ? "1" : "1, 1/255 and 1/2^n up to n = 15");
    }
    return KILN_OK;
}

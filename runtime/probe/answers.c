#include "probe/answers.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "shape/type.h"

#include <inttypes.h>
#include <math.h>

kiln_status kiln_answer_take(const struct kiln_probe_step *step, const char *output,
                             struct kiln_answer_record *answer)
{
    kiln_output read;
    KILN_TRY(kiln_runner_read(step->runner, output, &read, sizeof read));
    const bool is_complex = read.type == KILN_C64;
    const kiln_type type = is_complex ? KILN_F32 : read.type;
    const int size = (int)kiln_type_size(type);
    const uint8_t *next = read.elements;
    *answer = (struct kiln_answer_record){.pipeline = step->runner->pipeline.record->name,
                                          .name = output,
                                          .step = step->number,
                                          .count = read.count};
    double squares = 0;
    for (uint64_t at = 0; at < read.count << is_complex; at++, next += size) {
        const double value = kiln_real_of_bits(type, kiln_load_le(next, size));
        const uint64_t random = kiln_checksum(&at, sizeof at);
        if (isfinite(value)) {
            answer->sums[random % KILN_ANSWER_SUMS].value += random >> 63 ? -value : value;
            squares += value * value;
        } else {
            answer->not_finite++;
        }
    }
    answer->norm.value = __builtin_sqrt(squares);
    return KILN_OK;
}

double kiln_answer_distance(const struct kiln_answer_record *a, const struct kiln_answer_record *b)
{
    double squares = 0;
    for (int at = 0; at < KILN_ANSWER_SUMS; at++) {
        const double difference = a->sums[at].value - b->sums[at].value;
        squares += difference * difference;
    }
    return a->count == b->count && a->not_finite == b->not_finite ? __builtin_sqrt(squares)
                                                                  : INFINITY;
}

static kiln_status judge(const struct kiln_answer_record *own,
                         const struct kiln_answer_record *stored)
{
    const double distance = kiln_answer_distance(own, stored);
    if (distance <= stored->tolerance.value) {
        return KILN_OK;
    }
    const char *run = stored->step > 0 ? " in a second run" : "";
    return isinf(distance)
               ? KILN_FAIL(KILN_WRONG_RESULT,
                           "%s has %" PRIu64 " elements%s, %" PRIu64 " of them not finite, but had "
                           "%" PRIu64 " and %" PRIu64,
                           stored->name, own->count, run, own->not_finite, stored->count,
                           stored->not_finite)
               : KILN_FAIL(KILN_WRONG_RESULT,
                           "%s is off by %.3g%s, where rounding explains %.3g and its norm is %.3g",
                           stored->name, distance, run, stored->tolerance.value,
                           stored->norm.value);
}

struct answers {
    const struct kiln_answer_record *rows;
    size_t count;
};

static kiln_status compare_step(void *user, const struct kiln_probe_step *step)
{
    const struct answers *stored = user;
    for (const struct kiln_answer_record *it = stored->rows; it < stored->rows + stored->count;
         it++) {
        struct kiln_answer_record own;
        if (it->step == step->number) {
            KILN_TRY(kiln_answer_take(step, it->name, &own));
            KILN_TRY(judge(&own, it));
        }
    }
    return KILN_OK;
}

kiln_status kiln_answers_check(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                               const struct kiln_pipeline_record *pipeline)
{
    const struct kiln_catalog *catalog = &loaded->bundle->catalog;
    struct answers stored = {0};
    stored.rows = kiln_catalog_rows_of(catalog, KILN_ANSWERS, pipeline->name, &stored.count);
    if (stored.count == 0) {
        return KILN_FAIL(KILN_UNSUPPORTED, "%s holds no answers for %s; build it with --answers",
                         loaded->bundle->name, pipeline->name);
    }
    struct kiln_probe probe = {.loaded = loaded, .pipeline = pipeline};
    probe.rows = kiln_catalog_rows_of(catalog, KILN_PROBES, pipeline->name, &probe.row_count);
    const kiln_status status =
        kiln_probe_run(context, &probe, (struct kiln_probe_reader){compare_step, &stored});
    // The trusted device ran the same call, so a wrong value caused these too.
    const bool is_wrong = status == KILN_WRONG_RESULT || status == KILN_BAD_DATA;
    return is_wrong ? KILN_FAIL(KILN_WRONG_RESULT, "%s does not give its stored answers on %s: %s",
                                pipeline->name, context->device.info.name, kiln_last_error())
                    : status;
}

#include "op/params.h"

#include "base/hash.h"
#include "base/object.h"
#include "base/text.h"
#include "shape/type.h"

#include <time.h>
#include <unistd.h>

kiln_status kiln_params_of(const struct kiln_catalog *catalog,
                           const struct kiln_signature *signature, struct kiln_param_value *values)
{
    for (uint32_t at = 0; at < signature->param_count; at++) {
        const struct kiln_param_record *record = &catalog->params[signature->first_param + at];
        if (kiln_type_size((kiln_type)record->type) == 0) {
            return KILN_FAIL(KILN_UNSUPPORTED, "the type of \"%s\" needs a newer Kiln",
                             record->name);
        }
        values[at] = (struct kiln_param_value){.name = record->name,
                                               .type = (kiln_type)record->type,
                                               .is_set = record->has_default,
                                               .bits = record->default_bits};
    }
    return KILN_OK;
}

kiln_status kiln_params_set(struct kiln_param_value *values, size_t count, kiln_param param)
{
    KILN_TRY(kiln_check_pointer(param.name, "the parameter's name"));
    bool found = false;
    for (size_t at = 0; at < count; at++) {
        if (values[at].name && strcmp(values[at].name, param.name) == 0) {
            uint64_t bits = 0;
            KILN_TRY(kiln_scalar_bits(param.value, values[at].type, param.name, &bits));
            values[at].bits = bits;
            values[at].is_set = true;
            values[at].drawn = 0;
            found = true;
        }
    }
    if (found) {
        return KILN_OK;
    }
    char names[512] = "none";
    struct kiln_text text = {names, sizeof names, 0};
    for (size_t at = 0; at < count; at++) {
        if (values[at].name && !values[at].is_repeat) {
            kiln_text_add(&text, "%s%s", text.length ? ", " : "", values[at].name);
        }
    }
    return KILN_INVALID("there is no parameter \"%s\"; the op has %s", param.name, names);
}

void kiln_params_copy(struct kiln_param_value *values, size_t count,
                      const struct kiln_param_value *value)
{
    for (size_t at = 0; at < count; at++) {
        if (values[at].name && strcmp(values[at].name, value->name) == 0) {
            values[at].bits = value->bits;
            values[at].is_set = value->is_set;
            values[at].drawn = 0;
        }
    }
}

// It is noise for a model, and no secret.
struct kiln_draws kiln_draws_make(const void *owner)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t words[] = {(uint64_t)now.tv_sec, (uint64_t)now.tv_nsec, (uint64_t)getpid(),
                              (uintptr_t)owner};
    return (struct kiln_draws){kiln_checksum(words, sizeof words), 0};
}

void kiln_params_draw(struct kiln_param_value *values, size_t count, struct kiln_draws draws)
{
    for (size_t at = 0; at < count; at++) {
        if (values[at].drawn) {
            values[at].bits = draws.runs + (values[at].drawn & KILN_IS_RANDOM ? draws.entropy : 0);
        }
    }
}

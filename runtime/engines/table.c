#include "engines/table.h"

#include "engines/list.h"

#define DECLARE(name) extern const struct kiln_engine kiln_##name##_engine;
#define ADDRESS(name) &kiln_##name##_engine,

KILN_EACH_ENGINE(DECLARE)

const struct kiln_engine *const kiln_engines[] = {KILN_EACH_ENGINE(ADDRESS) NULL};

const struct kiln_op_rules *kiln_rules_at(size_t index)
{
    for (const struct kiln_engine *const *engine = kiln_engines; *engine; engine++) {
        if (index < (*engine)->rule_count) {
            return &(*engine)->rules[index];
        }
        index -= (*engine)->rule_count;
    }
    return NULL;
}

const struct kiln_op_rules *kiln_rules_of(const struct kiln_op_record *op, size_t input_count)
{
    for (const struct kiln_engine *const *engine = kiln_engines; *engine; engine++) {
        const struct kiln_op_rules *end = (*engine)->rules + (*engine)->rule_count;
        for (const struct kiln_op_rules *rules = (*engine)->rules; rules < end; rules++) {
            if (rules->number == op->engine &&
                (!rules->applies || rules->applies(op, input_count))) {
                return rules;
            }
        }
    }
    return NULL;
}

const struct kiln_strategy *kiln_strategy_of(const struct kiln_kernel *kernel)
{
    const struct kiln_op_rules *rules = NULL;
    for (size_t at = 0; (rules = kiln_rules_at(at)); at++) {
        for (const struct kiln_strategy *const *row = rules->strategies; *row; row++) {
            if (strcmp((*row)->name, kernel->strategy) == 0 &&
                (*row)->revision == kernel->revision) {
                return *row;
            }
        }
    }
    return NULL;
}

bool kiln_program_is_dispensable(const struct kiln_catalog *catalog, uint32_t program)
{
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        if (catalog->kernels[at].program == program) {
            const struct kiln_strategy *strategy = kiln_strategy_of(&catalog->kernels[at]);
            if (!strategy || strategy->always) {
                return false;
            }
        }
    }
    return true;
}

kiln_status kiln_call_resolve(struct kiln_call *call, const kiln_bundle *bundle)
{
    const char *name = call->op.name;
    call->record = kiln_catalog_op_in_any_case(&bundle->catalog, name);
    if (!call->record) {
        return KILN_FAIL(KILN_MISSING_KERNEL,
                         "%s has no op \"%s\" (kiln inspect lists its ops); if it is your own, add "
                         "to the manifest: map \"%s\" { ... }",
                         bundle->name, name, name);
    }
    call->rules = kiln_rules_of(call->record, call->input_count);
    return call->rules ? kiln_call_check(call, bundle)
                       : KILN_FAIL(KILN_UNSUPPORTED, "%s needs a newer Kiln", name);
}

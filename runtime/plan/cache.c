#include "plan/cache.h"

#include <stdlib.h>

enum { LONGEST_LIST = 1 << 16 };

static void add_bytes(struct kiln_plan_key *key, const void *bytes, size_t size)
{
    if (size > key->capacity - key->size) {
        const size_t capacity = 2 * (key->size + size);
        uint8_t *grown = realloc(key->bytes, capacity);
        if (!grown) {
            key->lacks_memory = true;
            return;
        }
        key->bytes = grown;
        key->capacity = capacity;
    }
    if (size > 0) {
        memcpy(key->bytes + key->size, bytes, size);
        key->size += size;
    }
}

static void add_number(struct kiln_plan_key *key, uint64_t number)
{
    add_bytes(key, &number, sizeof number);
}

static kiln_status add_text(struct kiln_plan_key *key, const char *text, const char *what)
{
    KILN_TRY(kiln_check_pointer(text, what));
    add_bytes(key, text, strlen(text) + 1);
    return KILN_OK;
}

static kiln_status add_list(struct kiln_plan_key *key, const void *items, size_t count, size_t size,
                            const char *name)
{
    if (count > LONGEST_LIST || (count > 0 && !items)) {
        return KILN_INVALID("the list for \"%s\" is null or too long", name);
    }
    add_number(key, count);
    add_bytes(key, items, count * size);
    return KILN_OK;
}

static void add_scalar(struct kiln_plan_key *key, kiln_scalar scalar)
{
    add_number(key, scalar.kind);
    add_number(key, scalar.as.u);
}

static kiln_status add_desc(struct kiln_plan_key *key, const kiln_desc *given)
{
    kiln_desc desc = {0};
    KILN_TRY(kiln_read_struct(&desc, sizeof desc, given, KILN_SIZE_THROUGH(kiln_desc, strides),
                              "kiln_desc"));
    // No plan is ever made for a rank that is out of range.
    const size_t axis_bytes =
        (uint32_t)desc.rank <= KILN_MAX_RANK ? desc.rank * sizeof(int64_t) : 0;
    const int32_t head[] = {desc.type, desc.rank, desc.strided != 0, desc.zero_point};
    add_bytes(key, head, sizeof head);
    add_bytes(key, &desc.step, sizeof desc.step);
    add_bytes(key, desc.shape, axis_bytes);
    add_bytes(key, desc.pad_before, axis_bytes);
    add_bytes(key, desc.pad_after, axis_bytes);
    add_bytes(key, desc.strides, desc.strided ? axis_bytes : 0);
    return KILN_OK;
}

static kiln_status add_descs(struct kiln_plan_key *key, const kiln_desc *const *descs, size_t count)
{
    add_number(key, count);
    for (size_t at = 0; at < count; at++) {
        KILN_TRY(kiln_check_pointer(descs, "the list of descriptors"));
        KILN_TRY(add_desc(key, descs[at]));
    }
    return KILN_OK;
}

static kiln_status add_attr(struct kiln_plan_key *key, const kiln_attr *attr)
{
    KILN_TRY(add_text(key, attr->name, "the option's name"));
    add_number(key, attr->kind);
    if (attr->kind == KILN_ATTR_NUMBER) {
        add_scalar(key, attr->as.number);
        return KILN_OK;
    }
    return attr->kind == KILN_ATTR_WORD
               ? add_text(key, attr->as.word, "the word")
               : add_list(key, attr->as.ints, attr->count, sizeof(int64_t), attr->name);
}

// The options that are fields of the op.
static kiln_status add_fields(struct kiln_plan_key *key, const kiln_op *op)
{
    const uint32_t words[] = {op->flags, op->output_type, op->rounding, op->overflow, op->mode};
    add_bytes(key, words, sizeof words);
    add_bytes(key, &op->scale, sizeof op->scale);
    add_bytes(key, op->before, sizeof op->before);
    add_bytes(key, op->after, sizeof op->after);
    add_scalar(key, op->value);
    return add_list(key, op->axes, op->axis_count, sizeof *op->axes, "axes");
}

static kiln_status add_progress(struct kiln_plan_key *key, const struct kiln_progress *progress)
{
    add_number(key, progress->read_count);
    add_bytes(key, progress->reads, progress->read_count * sizeof *progress->reads);
    add_number(key, progress->held_count);
    for (size_t at = 0; at < progress->held_count; at++) {
        add_number(key, progress->held[at].value);
        KILN_TRY(add_desc(key, progress->held[at].desc));
    }
    return KILN_OK;
}

// The parameters' names count, since one that is left out must have its default.
static kiln_status write_key(struct kiln_plan_key *key, const struct kiln_request *request)
{
    const kiln_op *op = &request->op;
    key->size = 0;
    key->lacks_memory = false;
    KILN_TRY(add_descs(key, request->inputs, request->input_count));
    KILN_TRY(add_descs(key, request->outputs, request->outputs ? request->output_count : 0));
    add_number(key, request->output_count);
    KILN_TRY(request->progress ? add_progress(key, request->progress) : KILN_OK);
    add_number(key, op->attr_count);
    for (size_t at = 0; at < op->attr_count; at++) {
        KILN_TRY(kiln_check_pointer(op->attrs, "the list of options"));
        KILN_TRY(add_attr(key, &op->attrs[at]));
    }
    KILN_TRY(add_text(key, op->name, "the op's name"));
    KILN_TRY(add_fields(key, op));
    for (size_t at = 0; at < op->param_count; at++) {
        KILN_TRY(kiln_check_pointer(op->params, "the list of parameters"));
        KILN_TRY(add_text(key, op->params[at].name, "the parameter's name"));
    }
    return key->lacks_memory ? KILN_NO_MEMORY() : KILN_OK;
}

static struct kiln_cached_plan *take(struct kiln_plan_cache *cache, struct kiln_cached_plan **link)
{
    struct kiln_cached_plan *entry = *link;
    *link = entry->next;
    cache->count--;
    return entry;
}

static void put_first(struct kiln_plan_cache *cache, struct kiln_cached_plan *entry)
{
    entry->next = cache->newest;
    cache->newest = entry;
    cache->count++;
}

static void drop_oldest(struct kiln_plan_cache *cache)
{
    struct kiln_cached_plan **link = &cache->newest;
    while ((*link)->next) {
        link = &(*link)->next;
    }
    struct kiln_cached_plan *oldest = take(cache, link);
    kiln_plan_destroy(oldest->plan);
    free(oldest);
}

// Moves the plan of the cache's key to the front, if it has one.
static bool find(struct kiln_plan_cache *cache)
{
    const struct kiln_plan_key *key = &cache->key;
    for (struct kiln_cached_plan **link = &cache->newest; *link; link = &(*link)->next) {
        if ((*link)->key_size == key->size && memcmp((*link)->key, key->bytes, key->size) == 0) {
            put_first(cache, take(cache, link));
            return true;
        }
    }
    return false;
}

static kiln_status add(struct kiln_plan_cache *cache, const struct kiln_request *request)
{
    kiln_plan *plan = NULL;
    KILN_TRY(kiln_plan_open(cache->context, request, &plan));
    struct kiln_cached_plan *entry = malloc(sizeof *entry + cache->key.size);
    if (!entry) {
        kiln_plan_destroy(plan);
        return KILN_NO_MEMORY();
    }
    entry->plan = plan;
    entry->key_size = cache->key.size;
    memcpy(entry->key, cache->key.bytes, cache->key.size);
    put_first(cache, entry);
    if (cache->count > cache->most) {
        drop_oldest(cache);
    }
    return KILN_OK;
}

static kiln_status give_newest(const kiln_plan_cache *cache, const kiln_op *op, kiln_plan **plan)
{
    for (size_t at = 0; at < op->param_count; at++) {
        KILN_TRY(
            kiln_plan_set_param(cache->newest->plan, op->params[at].name, op->params[at].value));
    }
    *plan = cache->newest->plan;
    return KILN_OK;
}

kiln_status kiln_plan_cache_serve(kiln_plan_cache *cache, const struct kiln_request *request,
                                  kiln_plan **plan)
{
    KILN_TRY(write_key(&cache->key, request));
    KILN_TRY(find(cache) ? KILN_OK : add(cache, request));
    return give_newest(cache, &request->op, plan);
}

kiln_status kiln_plan_cache_get(kiln_plan_cache *cache, const kiln_op *op,
                                const kiln_desc *const *inputs, size_t input_count,
                                const kiln_desc *const *outputs, size_t output_count,
                                kiln_plan **plan)
{
    struct kiln_request request = kiln_request_of(inputs, input_count, outputs, output_count);
    KILN_BEGIN_CREATE(plan);
    KILN_TRY(kiln_check_handle(cache, KILN_KIND_PLAN_CACHE));
    KILN_TRY(kiln_op_read(op, &request.op));
    return kiln_plan_cache_serve(cache, &request, plan);
}

kiln_status kiln_plan_cache_find(kiln_plan_cache *cache, const kiln_op *op,
                                 const kiln_desc *const *inputs, size_t input_count,
                                 const kiln_desc *const *outputs, size_t output_count,
                                 kiln_plan **plan)
{
    struct kiln_request request = kiln_request_of(inputs, input_count, outputs, output_count);
    KILN_BEGIN_CREATE(plan);
    KILN_TRY(kiln_check_handle(cache, KILN_KIND_PLAN_CACHE));
    KILN_TRY(kiln_op_read(op, &request.op));
    KILN_TRY(write_key(&cache->key, &request));
    return find(cache) ? give_newest(cache, &request.op, plan) : KILN_OK;
}

kiln_status kiln_plan_cache_create(kiln_context *context, size_t max_plans, kiln_plan_cache **cache)
{
    KILN_BEGIN_CREATE(cache);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    if (max_plans == 0) {
        return KILN_INVALID("a cache must hold at least one plan");
    }
    *cache = kiln_object_new(KILN_KIND_PLAN_CACHE, sizeof **cache);
    if (!*cache) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    (*cache)->context = context;
    (*cache)->most = max_plans;
    return KILN_OK;
}

kiln_status kiln_plan_cache_destroy(kiln_plan_cache *cache)
{
    KILN_TRY(kiln_check_handle(cache, KILN_KIND_PLAN_CACHE));
    while (cache->newest) {
        drop_oldest(cache);
    }
    free(cache->key.bytes);
    kiln_context_release(cache->context);
    kiln_object_free(cache);
    return KILN_OK;
}

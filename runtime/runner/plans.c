#include "runner/plans.h"

#include <stdlib.h>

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

static void add_desc(struct kiln_plan_key *key, const kiln_desc *desc)
{
    const size_t axis_bytes = (size_t)desc->rank * sizeof(int64_t);
    const int32_t head[] = {desc->type, desc->rank, desc->strided != 0, desc->zero_point};
    add_bytes(key, head, sizeof head);
    add_bytes(key, &desc->step, sizeof desc->step);
    add_bytes(key, desc->shape, axis_bytes);
    add_bytes(key, desc->pad_before, axis_bytes);
    add_bytes(key, desc->pad_after, axis_bytes);
    add_bytes(key, desc->strides, desc->strided ? axis_bytes : 0);
}

static kiln_status add_attr(struct kiln_plan_key *key, const kiln_attr *attr)
{
    KILN_TRY(add_text(key, attr->name, "the size's name"));
    add_number(key, attr->kind);
    if (attr->kind == KILN_ATTR_WORD) {
        return add_text(key, attr->as.word, "the word");
    }
    if (attr->kind == KILN_ATTR_NUMBER) {
        add_number(key, attr->as.number.kind);
        add_number(key, attr->as.number.as.u);
        return KILN_OK;
    }
    if (attr->count > KILN_MAX_PORTS || (attr->count > 0 && !attr->as.ints)) {
        return KILN_INVALID("the list for \"%s\" is null or too long", attr->name);
    }
    add_number(key, attr->count);
    add_bytes(key, attr->as.ints, attr->count * sizeof(int64_t));
    return KILN_OK;
}

// The parameters' names count, since one that is left out must have its default.
static kiln_status write_key(struct kiln_plan_key *key, const struct kiln_request *request)
{
    const kiln_op *op = &request->op;
    key->size = 0;
    key->lacks_memory = false;
    add_number(key, op->attr_count);
    for (size_t at = 0; at < request->input_count; at++) {
        add_desc(key, request->inputs[at]);
    }
    for (size_t at = 0; at < op->attr_count; at++) {
        KILN_TRY(kiln_check_pointer(op->attrs, "the list of sizes"));
        KILN_TRY(add_attr(key, &op->attrs[at]));
    }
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

static kiln_status add(struct kiln_plan_cache *cache, kiln_context *context,
                       const struct kiln_request *request)
{
    kiln_plan *plan = NULL;
    KILN_TRY(kiln_plan_open(context, request, &plan));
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

kiln_status kiln_plan_cache_get(struct kiln_plan_cache *cache, kiln_context *context,
                                const struct kiln_request *request, kiln_plan **plan)
{
    KILN_TRY(write_key(&cache->key, request));
    KILN_TRY(find(cache) ? KILN_OK : add(cache, context, request));
    *plan = cache->newest->plan;
    for (size_t at = 0; at < request->op.param_count; at++) {
        const kiln_param *param = &request->op.params[at];
        KILN_TRY(kiln_plan_set_param(*plan, param->name, param->value));
    }
    return KILN_OK;
}

void kiln_plan_cache_free(struct kiln_plan_cache *cache)
{
    while (cache->newest) {
        drop_oldest(cache);
    }
    free(cache->key.bytes);
}

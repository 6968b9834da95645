// cached_attention. Its inputs are the queries [b, s, heads, d], the caches of keys and of values
// [b, shared heads, n, d], the lengths [b], and the new keys and values [b, s, 2 * shared heads,
// d]. A rotation [b, s, r], a mask [b, heads, s, n] and sinks [heads] may follow. The generator has
// checked their shapes.
#include "engines/attention/attention.h"

enum { NEWS = KILN_VALUE_INPUT + 2, RANK = 4 };

// Which of an operand's axes each of these is, counted from 1 at its end. 0 is none.
struct roles {
    int32_t batch;
    int32_t head;
    int32_t position;
    int32_t column;
    bool is_shared; // It has a head for each group of the queries'.
};

static struct roles roles_of(const struct kiln_call *call, size_t operand)
{
    static const struct roles own[] = {{4, 2, 3, 1, false}, {4, 2, 3, 1, false},
                                       {4, 3, 2, 1, true},  {4, 3, 2, 1, true},
                                       {1, 0, 0, 0, false}, {4, 2, 3, 1, true}};
    static const struct roles by_rank[KILN_MAX_RANK + 1] = {
        [1] = {0, 1, 0, 0, false}, [3] = {3, 0, 2, 1, false}, [4] = {4, 3, 2, 1, false}};
    return operand <= NEWS ? own[operand] : by_rank[call->operands[operand].desc.rank];
}

kiln_status kiln_cached_infer(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *queries = &call->operands[KILN_QUERY_INPUT].desc;
    const kiln_desc *keys = &call->operands[KILN_KEY_INPUT].desc;
    if (call->input_count < NEWS || queries->rank != RANK || keys->rank != RANK ||
        keys->shape[1] == 0 || keys->shape[2] < queries->shape[1]) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "its inputs do not fit each other");
    }
    output->rank = RANK;
    memcpy(output->shape, queries->shape, sizeof output->shape);
    return kiln_result_settle(call, call->input_count + 1, output);
}

static struct kiln_attention attention_of(const struct kiln_call *call)
{
    const int64_t *cache = call->operands[KILN_KEY_INPUT].desc.shape;
    const int64_t group = call->shape[2] / cache[1];
    struct kiln_attention it = {kiln_result_empty(call), call->input_count, cache[2], cache[3],
                                true};
    struct kiln_axis *batch = it.result.batch.axis;
    struct kiln_axis *axis = it.result.axis;
    it.result.batch.rank = 2;
    batch[0].extent = cache[1];
    batch[1].extent = call->shape[0];
    axis[KILN_YS].extent = group;
    axis[KILN_XS].extent = call->shape[1];
    axis[KILN_COLUMNS].extent = cache[3];
    for (size_t at = 0; at <= call->input_count; at++) {
        const struct kiln_geometry *operand = &call->operands[at];
        const struct roles roles = roles_of(call, at);
        const int32_t backs[] = {roles.batch, roles.head, roles.position, roles.column};
        int64_t strides[KILN_COUNT(backs)];
        for (size_t role = 0; role < KILN_COUNT(backs); role++) {
            strides[role] = backs[role] ? kiln_stride_from_end(operand, backs[role]) : 0;
        }
        batch[1].stride[at] = strides[0];
        batch[0].stride[at] = strides[1] * (roles.is_shared ? 1 : group);
        axis[KILN_YS].stride[at] = roles.is_shared ? 0 : strides[1];
        axis[KILN_XS].stride[at] = strides[2];
        axis[KILN_COLUMNS].stride[at] = strides[3];
    }
    axis[KILN_IMAGES].stride[NEWS] = batch[0].stride[NEWS] * cache[1];
    return it;
}

// Gives an operand the strides of a dense tensor, and returns its elements.
static int64_t make_dense(struct kiln_result_space *result, int operand)
{
    struct kiln_axis *const axes[] = {&result->axis[KILN_COLUMNS], &result->axis[KILN_XS],
                                      &result->axis[KILN_YS],      &result->batch.axis[0],
                                      &result->batch.axis[1],      NULL};
    int64_t stride = 1;
    for (size_t at = 0; axes[at]; at++) {
        axes[at]->stride[operand] = stride;
        stride *= axes[at]->extent;
    }
    return stride;
}

// Extends the caches, and leaves the rotated queries in a temporary. After each group's queries,
// two more rows along y are its new keys and values.
static kiln_status add_append(struct kiln_planner planner, const struct kiln_attention *it,
                              uint32_t *rotated)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(&planner, &kiln_attention_append, 0);
    const int64_t size = planner.call->operands[0].element_size;
    struct kiln_result_space rows = it->result;
    const int64_t bytes = make_dense(&rows, 0) * size;
    KILN_TRY(kiln_recipe_add_temporary(planner.recipe, (uint64_t)bytes, size, rotated));
    planner.buffers[0] = *rotated;
    planner.offsets[0] = 0;
    rows.axis[KILN_YS].extent += 2;
    const struct kiln_launch launch = kiln_planner_begin(&planner, kernel, rows.batch.operands);
    kiln_attention_job job = kiln_attention_job_of(planner.call, it);
    const struct kiln_tiling tiling = {kiln_tile_rows(kernel), it->head_dim, 1, 1, 1};
    return kiln_result_launch(&planner, &launch, &rows, tiling, &job.result, sizeof job);
}

kiln_status kiln_cached_plan(struct kiln_planner *planner)
{
    if (planner->call->operands[0].count == 0) {
        return KILN_OK;
    }
    struct kiln_attention it = attention_of(planner->call);
    struct kiln_planner after = *planner;
    if (planner->call->shape[1] > 1 || !kiln_attention_is_split(planner, &it)) {
        KILN_TRY(add_append(*planner, &it, &after.buffers[KILN_QUERY_INPUT]));
        after.offsets[KILN_QUERY_INPUT] = 0;
        make_dense(&it.result, KILN_QUERY_INPUT);
        it.appends = false;
    }
    return kiln_attention_plan(&after, &it);
}

const struct kiln_strategy kiln_attention_append = {
    .name = "attention.append",
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
    .always = true,
};

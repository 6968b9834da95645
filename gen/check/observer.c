#include "check/observer.h"

#include "engines/table.h"
#include "support/memory.h"

#include <stdlib.h>

// Drawn sizes may multiply into a vast result, and a comparison keeps every one. A built-in op has
// many forms, so each gets little.
enum { ROOM_FOR_A_BUILT_IN = 4 << 20, ROOM_FOR_A_PIPELINE = 2000 << 20 };

struct observing {
    struct observer observer;
    kiln_queue *queue; // The run holds its own queue's lock.
    int64_t room;      // For the results of the plans to come, in bytes.
};

static const struct kiln_launch *judged_launch(const struct kiln_recipe *recipe, uint32_t node,
                                               bool judges_all)
{
    for (const struct kiln_launch *it = recipe->launches;
         it < recipe->launches + recipe->launch_count; it++) {
        if (it->node == node && (judges_all || !kiln_strategy_of(it->kernel)->always)) {
            return it;
        }
    }
    return NULL;
}

static bool uses(const struct kiln_launch *launch, uint32_t buffer)
{
    bool found = false;
    for (int at = 0; at < launch->operand_count; at++) {
        found = found || launch->buffers[at] == buffer;
    }
    return found;
}

static kiln_status visit_through(const struct observing *it, kiln_tensor *tensor,
                                 const struct node_result *result, result_visitor *visit)
{
    const struct kiln_place *place = &result->plan->places[result->place->buffer];
    const struct kiln_geometry *geometry = &result->place->geometry;
    kiln_import memory =
        kiln_import_make(KILN_IMPORT_CL_MEM, place->buffer, geometry->layout.bytes);
    memory.offset = (uint64_t)((place->origin + result->place->offset - geometry->layout.offset) *
                               geometry->element_size);
    KILN_TRY(kiln_tensor_import(tensor, &memory));
    KILN_TRY(kiln_tensor_read(tensor, it->queue, result->elements, result->bytes));
    KILN_TRY(visit(it->observer.user, result));
    return kiln_tensor_write(tensor, it->queue, result->elements, result->bytes);
}

static kiln_status visit_results(const struct observing *it, const kiln_plan *plan,
                                 const struct kiln_launch *launch, result_visitor *visit)
{
    const struct kiln_recipe *recipe = &plan->recipe;
    kiln_status status = KILN_OK;
    for (size_t at = 0; launch && visit && status == KILN_OK && at < recipe->result_count; at++) {
        const struct kiln_result_place *place = &recipe->results[at];
        const size_t bytes = (size_t)(place->geometry.count * place->geometry.element_size);
        if (place->node != launch->node || bytes == 0) {
            continue;
        }
        const struct node_result result = {
            .plan = plan,
            .place = place,
            .fast = judged_launch(recipe, launch->node, it->observer.judges_all),
            .is_in_use = uses(launch, place->buffer),
            .elements = allocate_zeroed(bytes, 1),
            .bytes = bytes};
        kiln_tensor *tensor = NULL;
        status = kiln_tensor_declare(plan->context, &place->geometry.desc, &tensor);
        status = status == KILN_OK ? visit_through(it, tensor, &result, visit) : status;
        kiln_tensor_drop(&tensor);
        free(result.elements);
    }
    return status;
}

static kiln_status take_room(struct observing *it, const struct kiln_recipe *recipe)
{
    for (size_t at = 0; it->room >= 0 && at < recipe->result_count; at++) {
        it->room -= recipe->results[at].geometry.count * recipe->results[at].geometry.element_size;
    }
    return it->room >= 0 ? KILN_OK : KILN_INVALID("its nodes' results are too large to compare");
}

static kiln_status look(void *user, const kiln_plan *plan, const kiln_queue *queue, size_t queued)
{
    struct observing *it = user;
    const struct kiln_recipe *recipe = &plan->recipe;
    KILN_TRY(queued == 0 ? take_room(it, recipe) : KILN_OK);
    const struct kiln_launch *last = queued > 0 ? &recipe->launches[queued - 1] : NULL;
    const struct kiln_launch *next =
        queued < recipe->launch_count ? &recipe->launches[queued] : NULL;
    if (last && it->observer.after_launch) {
        it->observer.after_launch(it->observer.user, last->kernel);
    }
    if (last && next && last->node == next->node) {
        return KILN_OK;
    }
    KILN_TRY(CL_CHECKED(Finish, queue->handle));
    KILN_TRY(visit_results(it, plan, last, it->observer.after_node));
    return visit_results(it, plan, next, it->observer.before_node);
}

kiln_status run_observed(kiln_context *context, const struct kiln_probe *probe,
                         struct observer observer)
{
    struct observing it = {.observer = observer,
                           .room = probe->pipeline->is_built_in ? ROOM_FOR_A_BUILT_IN
                                                                : ROOM_FOR_A_PIPELINE};
    KILN_TRY(kiln_queue_create(context, &it.queue));
    context->observer = (struct kiln_observer){look, &it};
    const kiln_status status = kiln_probe_run(context, probe, observer.after_step);
    context->observer = (struct kiln_observer){0};
    kiln_queue_destroy(it.queue);
    return status;
}

#include "recipe/recipe.h"

#include "base/array.h"

#include <stdlib.h>

void kiln_recipe_free(struct kiln_recipe *recipe)
{
    free(recipe->buffers);
    free(recipe->params);
    free(recipe->launches);
    free(recipe->nodes);
    free(recipe->results);
    free(recipe->sizes);
    free(recipe->segment.reads);
    *recipe = (struct kiln_recipe){0};
}

kiln_status kiln_recipe_add_buffer(struct kiln_recipe *recipe, const struct kiln_buffer *buffer,
                                   uint32_t *number)
{
    *number = (uint32_t)recipe->buffer_count;
    recipe->input_count += buffer->role == KILN_BUFFER_INPUT;
    recipe->output_count += buffer->role == KILN_BUFFER_OUTPUT;
    return kiln_array_append(&recipe->buffers, &recipe->buffer_count, buffer, sizeof *buffer);
}

kiln_status kiln_recipe_add_temporary(struct kiln_recipe *recipe, uint64_t bytes,
                                      int64_t element_size, uint32_t *number)
{
    const struct kiln_buffer buffer = {
        .role = KILN_BUFFER_TEMPORARY,
        .geometry = {.layout.bytes = bytes, .element_size = element_size}};
    return kiln_recipe_add_buffer(recipe, &buffer, number);
}

kiln_status kiln_recipe_add_param(struct kiln_recipe *recipe, const struct kiln_param_value *param)
{
    return kiln_array_append(&recipe->params, &recipe->param_count, param, sizeof *param);
}

kiln_status kiln_check_launch_count(size_t count)
{
    return count <= KILN_MAX_LAUNCHES
               ? KILN_OK
               : KILN_FAIL(KILN_UNSUPPORTED, "the job needs more than %d launches",
                           KILN_MAX_LAUNCHES);
}

kiln_status kiln_recipe_add_launch(struct kiln_recipe *recipe, const struct kiln_launch *launch)
{
    KILN_TRY(kiln_check_launch_count(recipe->launch_count + 1));
    return kiln_array_append(&recipe->launches, &recipe->launch_count, launch, sizeof *launch);
}

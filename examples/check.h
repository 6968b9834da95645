// The examples stop at the first failure. An application would pass the status on instead.
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(kiln_status status)
{
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_last_error());
        exit(EXIT_FAILURE);
    }
}

// A dense tensor, holding `elements` unless they are null.
static inline kiln_tensor *new_tensor(kiln_context *context, kiln_type type, int32_t rank,
                                      const int64_t *shape, const void *elements)
{
    const kiln_desc desc = kiln_desc_make(type, rank, shape);
    kiln_tensor *tensor = NULL;
    kiln_queue *queue = NULL;
    uint64_t bytes = 0;
    check(kiln_tensor_create(context, &desc, &tensor));
    if (elements) {
        check(kiln_context_get_queue(context, &queue));
        check(kiln_tensor_get_size(tensor, &bytes));
        check(kiln_tensor_write(tensor, queue, elements, (size_t)bytes));
    }
    return tensor;
}

#endif

// Squares four numbers with a bundle that is linked into the program.
#include "kernels.h"

#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static void check(kiln_status status)
{
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    kiln_bundle *bundle = NULL;
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &bundle;
    options.bundle_count = 1;
    check(kiln_bundle_open_memory(kernels_kiln, kernels_kiln_size, &bundle));
    check(kiln_context_create(&options, &context));
    check(kiln_context_get_queue(context, &queue));

    float values[] = {1, 2, 3, 4};
    const kiln_desc desc = kiln_desc_make(KILN_F32, 1, (int64_t[]){4});
    const kiln_op mul = kiln_op_make("mul");
    kiln_tensor *tensor = NULL;
    check(kiln_tensor_create(context, &desc, &tensor));
    check(kiln_tensor_write(tensor, queue, values, sizeof values));
    check(kiln_run(queue, &mul, (kiln_tensor *[]){tensor, tensor}, 2, tensor));
    check(kiln_tensor_read(tensor, queue, values, sizeof values));
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    kiln_tensor_destroy(tensor);
    kiln_context_destroy(context);
    kiln_bundle_destroy(bundle);
    return EXIT_SUCCESS;
}

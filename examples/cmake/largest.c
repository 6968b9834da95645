// Prints the largest number in each row of a table.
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

int main(int argc, char **argv)
{
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    check(kiln_context_open(argc > 1 ? argv[1] : "kernels.kiln", &context));
    check(kiln_context_get_queue(context, &queue));

    const int32_t table[2][3] = {{3, 9, 4}, {-7, -2, -5}};
    int32_t largest[2];
    const kiln_desc table_desc = kiln_desc_make(KILN_I32, 2, (int64_t[]){2, 3});
    const kiln_desc largest_desc = kiln_desc_make(KILN_I32, 1, (int64_t[]){2});
    kiln_tensor *input = NULL;
    kiln_tensor *output = NULL;
    check(kiln_tensor_create(context, &table_desc, &input));
    check(kiln_tensor_create(context, &largest_desc, &output));
    check(kiln_tensor_write(input, queue, table, sizeof table));
    check(kiln_reduce(queue, "max", input, (int32_t[]){1}, 1, 0, output));
    check(kiln_tensor_read(output, queue, largest, sizeof largest));
    printf("%d %d\n", largest[0], largest[1]);

    kiln_tensor_destroy(input);
    kiln_tensor_destroy(output);
    kiln_context_destroy(context);
    return EXIT_SUCCESS;
}

// Logits to labels: prints the likeliest class of each row, and its probability.
//
//     labels BUNDLE ROWS CLASSES < logits.f32
#include "check.h"

#include <inttypes.h>

int main(int argc, char **argv)
{
    const int64_t rows = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    const int64_t classes = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (rows < 1 || classes < 1) {
        fprintf(stderr, "usage: %s BUNDLE ROWS CLASSES < logits.f32\n", argv[0]);
        return 2;
    }
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    check(kiln_context_open(argv[1], &context));
    check(kiln_context_get_queue(context, &queue));
    kiln_tensor *scores = new_tensor(context, KILN_F32, 2, (int64_t[]){rows, classes}, NULL);
    kiln_tensor *labels = new_tensor(context, KILN_I64, 1, &rows, NULL);
    kiln_tensor *best = new_tensor(context, KILN_F32, 1, &rows, NULL);

    void *logits = NULL;
    check(kiln_tensor_map(scores, queue, KILN_WRITE, &logits));
    if (fread(logits, sizeof(float) * (size_t)classes, (size_t)rows, stdin) != (size_t)rows) {
        fprintf(stderr, "the input has fewer than %" PRId64 " rows\n", rows);
        return EXIT_FAILURE;
    }
    check(kiln_tensor_unmap(scores, queue));

    // Softmax takes the last axis by default, and may write over its input.
    const kiln_op softmax = kiln_op_make("softmax");
    const int32_t last_axis = -1;
    check(kiln_run(queue, &softmax, &scores, 1, scores));
    check(kiln_reduce(queue, "argmax", scores, &last_axis, 1, 0, labels));
    check(kiln_reduce(queue, "max", scores, &last_axis, 1, 0, best));

    const int64_t *label = NULL;
    const float *probability = NULL;
    check(kiln_tensor_map(labels, queue, KILN_READ, (void **)&label));
    check(kiln_tensor_map(best, queue, KILN_READ, (void **)&probability));
    for (int64_t row = 0; row < rows; row++) {
        printf("%" PRId64 " %.6f\n", label[row], probability[row]);
    }

    // Destroying a tensor unmaps it.
    check(kiln_tensor_destroy(scores));
    check(kiln_tensor_destroy(labels));
    check(kiln_tensor_destroy(best));
    check(kiln_context_destroy(context));
    return EXIT_SUCCESS;
}

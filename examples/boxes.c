// YOLOv8's scores to boxes in the frame's coordinates. boxes.lua has the steps.
//
//     boxes BUNDLE HEIGHT WIDTH SIDE < head.f32
//
// The frame was HEIGHT x WIDTH, and was letterboxed to SIDE x SIDE. Each line of output is a box's
// left, top, right and bottom, its score and its class.
#include "check.h"

enum { HEAD_ROWS = 84, CAPACITY = 300, FIELDS = 6 };

int main(int argc, char **argv)
{
    const int64_t height = argc == 5 ? strtol(argv[2], NULL, 10) : 0;
    const int64_t width = argc == 5 ? strtol(argv[3], NULL, 10) : 0;
    const int64_t side = argc == 5 ? strtol(argv[4], NULL, 10) : 0;
    if (height < 1 || width < 1 || side < 32 || side % 32 != 0) {
        fprintf(stderr,
                "usage: %s BUNDLE HEIGHT WIDTH SIDE < head.f32\nSIDE is a multiple of 32.\n",
                argv[0]);
        return 2;
    }
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    check(kiln_context_open(argv[1], &context));
    check(kiln_context_get_queue(context, &queue));

    // The model has a candidate for each cell of three grids, with strides of 32, 16 and 8.
    const int64_t candidates = side / 32 * (side / 32) * (1 + 4 + 16);
    kiln_tensor *head = new_tensor(context, KILN_F32, 2, (int64_t[]){HEAD_ROWS, candidates}, NULL);
    kiln_tensor *outputs[] = {new_tensor(context, KILN_F32, 2, (int64_t[]){CAPACITY, FIELDS}, NULL),
                              new_tensor(context, KILN_I32, 0, NULL, NULL)};
    void *scores = NULL;
    check(kiln_tensor_map(head, queue, KILN_WRITE, &scores));
    if (fread(scores, sizeof(float) * (size_t)candidates, HEAD_ROWS, stdin) != HEAD_ROWS) {
        fprintf(stderr, "the input needs %d rows of %zu floats\n", HEAD_ROWS, (size_t)candidates);
        return EXIT_FAILURE;
    }
    check(kiln_tensor_unmap(head, queue));

    const kiln_attr sizes[] = {kiln_attr_int("height", height), kiln_attr_int("width", width),
                               kiln_attr_int("side", side)};
    kiln_op op = kiln_op_make("boxes");
    op.attrs = sizes;
    op.attr_count = 3;
    check(kiln_run_multi(queue, &op, &head, 1, outputs, 2));

    float rows[CAPACITY][FIELDS];
    int32_t count = 0;
    check(kiln_tensor_read(outputs[0], queue, rows, sizeof rows));
    check(kiln_tensor_read(outputs[1], queue, &count, sizeof count));
    for (int32_t at = 0; at < count; at++) {
        const float *box = rows[at];
        printf("%.1f %.1f %.1f %.1f %.3f %.0f\n", box[0], box[1], box[2], box[3], box[4], box[5]);
    }

    check(kiln_tensor_destroy(head));
    check(kiln_tensor_destroy(outputs[0]));
    check(kiln_tensor_destroy(outputs[1]));
    check(kiln_context_destroy(context));
    return EXIT_SUCCESS;
}

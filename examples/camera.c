// Camera frames to a model's input: crop the centre, mirror, BGR to RGB, normalise, to planar f16.
// The first three steps and the change of layout are views, so each frame takes one launch.
//
//     camera BUNDLE HEIGHT WIDTH SIDE < frames.bgr > input.f16
//
// Frames are raw HEIGHT x WIDTH x 3 bytes. Each gives 3 x SIDE x SIDE f16 values.
#include "check.h"

// Replaces a view with a slice of it. A view keeps alive the memory that it needs.
static void narrow(kiln_tensor **view, int32_t axis, int64_t start, int64_t count, int64_t step)
{
    kiln_tensor *wider = *view;
    check(kiln_tensor_slice(wider, axis, start, count, step, view));
    check(kiln_tensor_destroy(wider));
}

static kiln_tensor *model_view(kiln_tensor *frame, int64_t height, int64_t width, int64_t side)
{
    kiln_tensor *view = NULL;
    check(kiln_tensor_transpose(frame, (int32_t[]){2, 0, 1}, &view));
    narrow(&view, 0, 2, 3, -1);
    narrow(&view, 1, (height - side) / 2, side, 1);
    narrow(&view, 2, (width - side) / 2 + side - 1, side, -1);
    return view;
}

int main(int argc, char **argv)
{
    const int64_t height = argc == 5 ? strtol(argv[2], NULL, 10) : 0;
    const int64_t width = argc == 5 ? strtol(argv[3], NULL, 10) : 0;
    const int64_t side = argc == 5 ? strtol(argv[4], NULL, 10) : 0;
    if (side < 1 || side > height || side > width) {
        fprintf(stderr, "usage: %s BUNDLE HEIGHT WIDTH SIDE < frames.bgr > input.f16\n", argv[0]);
        return 2;
    }
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    check(kiln_context_open(argv[1], &context));
    check(kiln_context_get_queue(context, &queue));

    // ImageNet's channel statistics, for bytes.
    const float means[] = {123.675F, 116.28F, 103.53F};
    const float scales[] = {1 / 58.395F, 1 / 57.12F, 1 / 57.375F};
    kiln_tensor *frame = new_tensor(context, KILN_U8, 3, (int64_t[]){height, width, 3}, NULL);
    kiln_tensor *planes = new_tensor(context, KILN_F16, 3, (int64_t[]){3, side, side}, NULL);
    kiln_tensor *inputs[] = {model_view(frame, height, width, side),
                             new_tensor(context, KILN_F32, 3, (int64_t[]){3, 1, 1}, means),
                             new_tensor(context, KILN_F32, 3, (int64_t[]){3, 1, 1}, scales)};

    kiln_desc descs[4];
    for (int at = 0; at < 4; at++) {
        check(kiln_tensor_get_desc(at < 3 ? inputs[at] : planes, &descs[at], sizeof descs[at]));
    }
    const kiln_op op = kiln_op_make("normalize");
    kiln_plan *plan = NULL;
    check(kiln_plan_create(context, &op, (const kiln_desc *[]){&descs[0], &descs[1], &descs[2]}, 3,
                           &descs[3], &plan));

    const size_t frame_bytes = (size_t)(height * width * 3);
    size_t got = 0;
    for (;;) {
        void *storage = NULL;
        check(kiln_tensor_map(frame, queue, KILN_WRITE, &storage));
        got = fread(storage, 1, frame_bytes, stdin);
        check(kiln_tensor_unmap(frame, queue));
        if (got < frame_bytes) {
            break;
        }
        check(kiln_plan_run(plan, queue, inputs, 3, planes));
        check(kiln_tensor_map(planes, queue, KILN_READ, &storage));
        fwrite(storage, 2, (size_t)(3 * side * side), stdout);
        check(kiln_tensor_unmap(planes, queue));
    }
    if (got > 0) {
        fprintf(stderr, "the last frame has %zu of its %zu bytes\n", got, frame_bytes);
    }

    check(kiln_plan_destroy(plan));
    for (int at = 0; at < 3; at++) {
        check(kiln_tensor_destroy(inputs[at]));
    }
    check(kiln_tensor_destroy(frame));
    check(kiln_tensor_destroy(planes));
    check(kiln_context_destroy(context));
    return got > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

// Camera frames to a detector's input. camera.lua has the steps.
//
//     camera BUNDLE HEIGHT WIDTH SIDE < frames.nv12 > input.f16
//
// Frames are raw NV12. Each gives 3 x SIDE x SIDE f16 values.
#include "check.h"

int main(int argc, char **argv)
{
    const int64_t height = argc == 5 ? strtol(argv[2], NULL, 10) : 0;
    const int64_t width = argc == 5 ? strtol(argv[3], NULL, 10) : 0;
    const int64_t side = argc == 5 ? strtol(argv[4], NULL, 10) : 0;
    if (height < 1 || width < 1 || side < 1) {
        fprintf(stderr, "usage: %s BUNDLE HEIGHT WIDTH SIDE < frames.nv12 > input.f16\n", argv[0]);
        return 2;
    }
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    check(kiln_context_open(argv[1], &context));
    check(kiln_context_get_queue(context, &queue));

    const kiln_attr sizes[] = {kiln_attr_int("height", height), kiln_attr_int("width", width),
                               kiln_attr_int("side", side)};
    kiln_op op = kiln_op_make("prepare");
    op.attrs = sizes;
    op.attr_count = 3;

    const int64_t frame_bytes = height * width + (height + 1) / 2 * ((width + 1) / 2) * 2;
    const kiln_desc frame_desc = kiln_desc_make(KILN_U8, 1, &frame_bytes);
    const kiln_desc planes_desc = kiln_desc_make(KILN_F16, 3, (int64_t[]){3, side, side});
    kiln_tensor *frame = NULL;
    kiln_tensor *planes = NULL;
    kiln_plan *plan = NULL;
    check(kiln_tensor_create(context, &frame_desc, &frame));
    check(kiln_tensor_create(context, &planes_desc, &planes));
    check(
        kiln_plan_create(context, &op, (const kiln_desc *[]){&frame_desc}, 1, &planes_desc, &plan));

    size_t got = 0;
    for (;;) {
        void *storage = NULL;
        check(kiln_tensor_map(frame, queue, KILN_WRITE, &storage));
        got = fread(storage, 1, (size_t)frame_bytes, stdin);
        check(kiln_tensor_unmap(frame, queue));
        if (got < (size_t)frame_bytes) {
            break;
        }
        check(kiln_plan_run(plan, queue, &frame, 1, planes));
        check(kiln_tensor_map(planes, queue, KILN_READ, &storage));
        fwrite(storage, 2, (size_t)(3 * side * side), stdout);
        check(kiln_tensor_unmap(planes, queue));
    }
    if (got > 0) {
        fprintf(stderr, "the last frame has %zu of its %zu bytes\n", got, (size_t)frame_bytes);
    }

    check(kiln_plan_destroy(plan));
    check(kiln_tensor_destroy(frame));
    check(kiln_tensor_destroy(planes));
    check(kiln_context_destroy(context));
    return got > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

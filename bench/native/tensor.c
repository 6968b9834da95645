// Tensors, and moving their bytes to and from the host.
#include "bench.h"

kiln_tensor *bench_tensor(const char *type, int32_t rank, const int64_t *shape,
                          const int64_t *padding, kiln_tensor *parent, int64_t offset)
{
    kiln_desc desc = kiln_desc_make(kiln_type_from_name(type), rank, shape);
    for (int32_t axis = 0; padding && axis < rank; axis++) {
        desc.pad_before[axis] = desc.pad_after[axis] = padding[axis];
    }
    kiln_tensor *tensor = NULL;
    check_kiln(parent ? kiln_tensor_view(parent, &desc, offset, &tensor)
                      : kiln_tensor_create(session.context, &desc, &tensor));
    return tensor;
}

bool bench_tensor_destroy(kiln_tensor *tensor)
{
    return check_kiln(kiln_tensor_destroy(tensor));
}

bool bench_write(kiln_tensor *tensor, const void *elements, size_t bytes)
{
    return check_kiln(kiln_tensor_write(tensor, session.queue, elements, bytes));
}

bool bench_poison(kiln_tensor *tensor)
{
    const cl_uchar ones = CL_UCHAR_MAX;
    cl_mem buffer = NULL;
    uint64_t offset = 0;
    uint64_t bytes = 0;
    return check_kiln(kiln_tensor_get_cl(tensor, &buffer, &offset)) &&
           check_kiln(kiln_tensor_get_size(tensor, &bytes)) &&
           check_cl(clEnqueueFillBuffer(session.driver_queue, buffer, &ones, sizeof ones, offset,
                                        bytes, 0, NULL, NULL),
                    "clEnqueueFillBuffer") &&
           check_kiln(kiln_queue_finish(session.queue));
}

bool bench_read(kiln_tensor *tensor, void *storage, size_t bytes)
{
    cl_mem buffer = NULL;
    uint64_t offset = 0;
    return check_kiln(kiln_tensor_get_cl(tensor, &buffer, &offset)) &&
           check_cl(clEnqueueReadBuffer(session.driver_queue, buffer, CL_TRUE, offset, bytes,
                                        storage, 0, NULL, NULL),
                    "clEnqueueReadBuffer");
}

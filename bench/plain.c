// Times the plain OpenCL work that Kiln is compared with, as the Python package times a plan.
// plain.py loads it. Each function returns an OpenCL error code.
#include <CL/cl.h>
#include <stdbool.h>
#include <time.h>

// A kernel or, if that is null, the driver's copy of `items` bytes from the first buffer.
struct work {
    cl_command_queue queue;
    cl_kernel kernel;
    size_t items;
    size_t group;
    size_t buffer_count;
    cl_mem buffers[3];
};

cl_int plain_compile(struct work *work, const char *source, const char *options, const char *name);
cl_int plain_bind(const struct work *work);
cl_int plain_time(const struct work *work, int runs, bool waits_for_each, double seconds[2]);
cl_int plain_release(const struct work *work);
cl_int plain_poison(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes);

cl_int plain_compile(struct work *work, const char *source, const char *options, const char *name)
{
    cl_context context = NULL;
    cl_device_id device = NULL;
    clGetCommandQueueInfo(work->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    clGetCommandQueueInfo(work->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    if (code != CL_SUCCESS) {
        return code;
    }
    code = clBuildProgram(program, 1, &device, options, NULL, NULL);
    work->kernel = code == CL_SUCCESS ? clCreateKernel(program, name, &code) : NULL;
    clReleaseProgram(program);
    return code;
}

// The buffers come first. Any other arguments must be ulong, and get zero.
cl_int plain_bind(const struct work *work)
{
    const cl_ulong zero = 0;
    cl_uint count = 0;
    cl_int code = clGetKernelInfo(work->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint at = 0; code == CL_SUCCESS && at < count; at++) {
        code = at < work->buffer_count
                   ? clSetKernelArg(work->kernel, at, sizeof(cl_mem), &work->buffers[at])
                   : clSetKernelArg(work->kernel, at, sizeof zero, &zero);
    }
    return code;
}

static cl_int enqueue(const struct work *work)
{
    return work->kernel ? clEnqueueNDRangeKernel(work->queue, work->kernel, 1, NULL, &work->items,
                                                 &work->group, 0, NULL, NULL)
                        : clEnqueueCopyBuffer(work->queue, work->buffers[0], work->buffers[1], 0, 0,
                                              work->items, 0, NULL, NULL);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

cl_int plain_time(const struct work *work, int runs, bool waits_for_each, double seconds[2])
{
    cl_int code = clFinish(work->queue);
    const double start = now();
    for (int run = 0; code == CL_SUCCESS && run < runs; run++) {
        code = enqueue(work);
        code = code == CL_SUCCESS && waits_for_each ? clFinish(work->queue) : code;
    }
    seconds[0] = now() - start;
    code = code == CL_SUCCESS ? clFinish(work->queue) : code;
    seconds[1] = now() - start;
    return code;
}

cl_int plain_release(const struct work *work)
{
    return clReleaseKernel(work->kernel);
}

cl_int plain_poison(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes)
{
    const cl_uchar ones = CL_UCHAR_MAX;
    const cl_int code = clEnqueueFillBuffer(queue, buffer, &ones, 1, offset, bytes, 0, NULL, NULL);
    return code == CL_SUCCESS ? clFinish(queue) : code;
}

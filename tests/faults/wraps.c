#include "faults/wraps.h"

#include <CL/cl.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>

struct resource heap;
struct resource driver;

static bool fails(struct resource *resource, const char *name)
{
    const bool now = ++resource->calls == resource->failing;
    resource->name = now ? name : resource->name;
    return now;
}

static void *hold(struct resource *resource, void *taken, bool is_new)
{
    resource->held += taken && is_new;
    return taken;
}

static void *refuse(cl_int *code)
{
    *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

static cl_int hold_event(cl_int code, const cl_event *event)
{
    driver.held += code == CL_SUCCESS && event;
    return code;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are whole parameter lists.
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#define ALLOCATES(name, parameters, arguments, is_new)                                             \
    WRAP(void *, name, parameters)                                                                 \
    {                                                                                              \
        return fails(&heap, #name) ? NULL : hold(&heap, __real_##name arguments, is_new);          \
    }

#define CREATES(name, parameters, arguments)                                                       \
    WRAP(void *, name, parameters)                                                                 \
    {                                                                                              \
        return fails(&driver, #name) ? refuse(code)                                                \
                                     : hold(&driver, __real_##name arguments, true);               \
    }

#define ENQUEUES(name, parameters, arguments, event)                                               \
    WRAP(cl_int, name, parameters)                                                                 \
    {                                                                                              \
        return fails(&driver, #name) ? CL_OUT_OF_RESOURCES                                         \
                                     : hold_event(__real_##name arguments, event);                 \
    }

#define CALLS(name, parameters, arguments) ENQUEUES(name, parameters, arguments, NULL)

#define QUERIES(name)                                                                              \
    CALLS(name, (void *object, cl_uint key, size_t size, void *value, size_t *written),            \
          (object, key, size, value, written))

#define QUERIES_ON_DEVICE(name)                                                                    \
    CALLS(name,                                                                                    \
          (void *object, void *device, cl_uint key, size_t size, void *value, size_t *written),    \
          (object, device, key, size, value, written))

#define TRANSFERS(name)                                                                            \
    ENQUEUES(name,                                                                                 \
             (void *queue, void *memory, cl_bool blocks, size_t offset, size_t size, void *host,   \
              WAITS),                                                                              \
             (queue, memory, blocks, offset, size, host, count, waits, event), event)

// A reference count has no way to fail, so it is only followed.
#define COUNTS(name, change)                                                                       \
    WRAP(cl_int, name, (void *object))                                                             \
    {                                                                                              \
        driver.held += (change);                                                                   \
        return __real_##name(object);                                                              \
    }

#define WAITS cl_uint count, const cl_event *waits, cl_event *event

// Buffers' pages are not counted, since the driver frees them on its own thread and in its own
// time.
static void *_Atomic pages[1024];

static bool replace_pages(void *old, void *new)
{
    for (size_t at = 0; at < sizeof pages / sizeof *pages; at++) {
        void *expected = old;
        if (pages[at] == old && atomic_compare_exchange_strong(&pages[at], &expected, new)) {
            return true;
        }
    }
    return false;
}

WRAP(void, free, (void *block))
{
    if (block && !replace_pages(block, NULL)) {
        heap.held--;
    }
    __real_free(block);
}

WRAP(void *, clEnqueueMapBuffer,
     (void *queue, void *memory, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
      WAITS, cl_int *code))
{
    return fails(&driver, "clEnqueueMapBuffer")
               ? refuse(code)
               : __real_clEnqueueMapBuffer(queue, memory, blocks, flags, offset, size, count, waits,
                                           event, code);
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t size))
{
    const int error =
        fails(&heap, "posix_memalign") ? ENOMEM : __real_posix_memalign(block, alignment, size);
    heap.held += error == 0 && !replace_pages(NULL, *block);
    return error;
}

// clang-format off
ALLOCATES(malloc, (size_t size), (size), true)
ALLOCATES(calloc, (size_t count, size_t size), (count, size), true)
ALLOCATES(realloc, (void *block, size_t size), (block, size), !block)
ALLOCATES(strdup, (const char *text), (text), true)

CREATES(clCreateBuffer, (void *context, cl_mem_flags flags, size_t size, void *host, cl_int *code),
        (context, flags, size, host, code))
CREATES(clCreateCommandQueue, (void *context, void *device, cl_bitfield flags, cl_int *code),
        (context, device, flags, code))
CREATES(clCreateContext,
        (void *properties, cl_uint count, void *devices, void *notify, void *user, cl_int *code),
        (properties, count, devices, notify, user, code))
CREATES(clCreateKernel, (void *program, const char *name, cl_int *code), (program, name, code))
CREATES(clCreateProgramWithBinary,
        (void *context, cl_uint count, void *devices, void *sizes, void *binaries, cl_int *codes,
         cl_int *code),
        (context, count, devices, sizes, binaries, codes, code))
CREATES(clCreateProgramWithSource,
        (void *context, cl_uint count, void *texts, void *sizes, cl_int *code),
        (context, count, texts, sizes, code))

ENQUEUES(clEnqueueBarrierWithWaitList, (void *queue, WAITS), (queue, count, waits, event), event)
ENQUEUES(clEnqueueMarkerWithWaitList, (void *queue, WAITS), (queue, count, waits, event), event)
ENQUEUES(clEnqueueNDRangeKernel,
         (void *queue, void *kernel, cl_uint rank, void *offset, void *grid, void *group, WAITS),
         (queue, kernel, rank, offset, grid, group, count, waits, event), event)
ENQUEUES(clEnqueueUnmapMemObject, (void *queue, void *memory, void *host, WAITS),
         (queue, memory, host, count, waits, event), event)
TRANSFERS(clEnqueueReadBuffer)
TRANSFERS(clEnqueueWriteBuffer)

CALLS(clBuildProgram,
      (void *program, cl_uint count, void *devices, const char *options, void *notify, void *user),
      (program, count, devices, options, notify, user))
CALLS(clFinish, (void *queue), (queue))
CALLS(clFlush, (void *queue), (queue))
CALLS(clGetDeviceIDs,
      (void *platform, cl_device_type type, cl_uint room, void *devices, cl_uint *count),
      (platform, type, room, devices, count))
CALLS(clGetPlatformIDs, (cl_uint room, void *platforms, cl_uint *count), (room, platforms, count))
CALLS(clSetKernelArg, (void *kernel, cl_uint index, size_t size, const void *value),
      (kernel, index, size, value))
CALLS(clWaitForEvents, (cl_uint count, void *events), (count, events))
QUERIES(clGetDeviceInfo)
QUERIES(clGetEventProfilingInfo)
QUERIES(clGetPlatformInfo)
QUERIES(clGetProgramInfo)
QUERIES_ON_DEVICE(clGetKernelWorkGroupInfo)

COUNTS(clReleaseCommandQueue, -1)
COUNTS(clReleaseContext, -1)
COUNTS(clReleaseEvent, -1)
COUNTS(clReleaseKernel, -1)
COUNTS(clReleaseMemObject, -1)
COUNTS(clReleaseProgram, -1)
COUNTS(clRetainCommandQueue, 1)
COUNTS(clRetainContext, 1)
COUNTS(clRetainEvent, 1)
COUNTS(clRetainMemObject, 1)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

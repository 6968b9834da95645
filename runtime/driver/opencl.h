// The runtime's way to OpenCL: linked to the ICD loader, or with KILN_DLOPEN_OPENCL opened on
// first use, as Android apps must.
#ifndef KILN_DRIVER_OPENCL_H
#define KILN_DRIVER_OPENCL_H

#include "base/error.h"

#include <CL/cl.h>

// clang-format off
#define KILN_CL_FUNCTIONS(X) \
    X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel) \
    X(CreateProgramWithBinary) X(CreateProgramWithSource) X(EnqueueBarrierWithWaitList) \
    X(EnqueueCopyBuffer) X(EnqueueFillBuffer) \
    X(EnqueueMapBuffer) X(EnqueueMarkerWithWaitList) X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) \
    X(EnqueueUnmapMemObject) X(EnqueueWriteBuffer) X(Finish) X(Flush) X(GetCommandQueueInfo) \
    X(GetContextInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo) \
    X(GetEventProfilingInfo) X(GetKernelWorkGroupInfo) \
    X(GetMemObjectInfo) X(GetPlatformIDs) X(GetPlatformInfo) X(GetProgramBuildInfo) \
    X(GetProgramInfo) X(ReleaseCommandQueue) X(ReleaseContext) X(ReleaseEvent) X(ReleaseKernel) \
    X(ReleaseMemObject) X(ReleaseProgram) X(RetainCommandQueue) X(RetainContext) X(RetainEvent) \
    X(RetainMemObject) X(SetKernelArg) X(SetMemObjectDestructorCallback) X(WaitForEvents)
// clang-format on

#ifdef KILN_DLOPEN_OPENCL
#define KILN_CL_POINTER(name) __typeof__(cl##name) *(name);
struct kiln_cl_table {
    KILN_CL_FUNCTIONS(KILN_CL_POINTER)
};
extern struct kiln_cl_table kiln_cl_table;
#define CL(name) kiln_cl_table.name
#else
#define CL(name) cl##name
#endif

// Must succeed before any CL() call.
kiln_status kiln_cl_load(void);

// Sets the message for a failed call. True if the cause is a lack of memory.
int kiln_set_cl_error(cl_int code, const char *call);

static inline kiln_status kiln_cl_status(cl_int code, const char *call)
{
    if (code == CL_SUCCESS) {
        return KILN_OK;
    }
    return kiln_set_cl_error(code, call) ? KILN_OUT_OF_MEMORY : KILN_DRIVER_ERROR;
}

// Calls an OpenCL function that returns its error code, and yields a kiln_status.
#define CL_CHECKED(name, ...) kiln_cl_status(CL(name)(__VA_ARGS__), "cl" #name)

#endif

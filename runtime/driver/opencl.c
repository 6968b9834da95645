#include "driver/opencl.h"

#include <stddef.h>

#ifdef KILN_DLOPEN_OPENCL
#include <dlfcn.h>
#include <pthread.h>

struct kiln_cl_table kiln_cl_table;
static const char *missing;

static void open_library(void)
{
    // Desktops have the versioned name, and Android only the plain one.
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
    library = library ? library : dlopen("libOpenCL.so", RTLD_NOW);
    if (!library) {
        missing = "libOpenCL.so";
        return;
    }
#define KILN_CL_LOOK_UP(name)                                                                      \
    *(void **)&kiln_cl_table.name = dlsym(library, "cl" #name);                                    \
    missing = kiln_cl_table.name ? missing : "cl" #name " of OpenCL 1.2";
    KILN_CL_FUNCTIONS(KILN_CL_LOOK_UP)
}

kiln_status kiln_cl_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return missing ? KILN_FAIL(KILN_NO_DEVICE, "no OpenCL device: cannot load %s", missing)
                   : KILN_OK;
}
#else
kiln_status kiln_cl_load(void)
{
    return KILN_OK;
}
#endif

static const char *name_of(cl_int code)
{
#define NAMED(name)                                                                                \
    case name:                                                                                     \
        return #name
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_EVENT);
    default:
        return "see CL/cl.h";
    }
}

int kiln_set_cl_error(cl_int code, const char *call)
{
    kiln_set_error("%s failed with error %d (%s)", call, code, name_of(code));
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

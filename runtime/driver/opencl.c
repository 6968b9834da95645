#include "driver/opencl.h"

#include "base/object.h"
#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>

static char failure[1024];

#ifdef KILN_DLOPEN_OPENCL
#include <dlfcn.h>

struct kiln_cl_table kiln_cl_table;

// Desktops have the first name. Android's vendors use the others.
static const char *const library_names[] = {
    "libOpenCL.so.1",  "libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so",
    "libGLES_mali.so", "libmali.so",   "libPVROCL.so",       NULL,
};

// Adds each of the linker's complaints to `text`.
static void *open_library(struct kiln_text *text)
{
    const char *chosen = getenv("KILN_OPENCL_LIBRARY");
    const char *const only[] = {chosen, NULL};
    for (const char *const *name = chosen && *chosen ? only : library_names; *name; name++) {
        void *library = dlopen(*name, RTLD_NOW);
        if (library) {
            return library;
        }
        kiln_text_add(text, "; %s", dlerror());
    }
    return NULL;
}

static void load_functions(void)
{
    struct kiln_text text = {failure, sizeof failure, 0};
    kiln_text_add(&text, "cannot load libOpenCL (KILN_OPENCL_LIBRARY names another)");
    void *library = open_library(&text);
    if (!library) {
        return;
    }
    text.length = 0;
    *failure = 0;
    // A Pixel's library must be switched on, and hands out its functions itself.
    void (*enable)(void) = NULL;
    void *(*find)(const char *name) = NULL;
    *(void **)&enable = dlsym(library, "enableOpenCL");
    *(void **)&find = dlsym(library, "loadOpenCLPointer");
    if (enable) {
        enable();
    }
#define KILN_CL_ENTRY(name) {"cl" #name, (void **)&kiln_cl_table.name},
    static const struct {
        const char *name;
        void **pointer;
    } entries[] = {KILN_CL_FUNCTIONS(KILN_CL_ENTRY)};
    for (size_t at = 0; at < KILN_COUNT(entries) && !*failure; at++) {
        *entries[at].pointer = find ? find(entries[at].name) : dlsym(library, entries[at].name);
        if (!*entries[at].pointer) {
            kiln_text_add(&text, "cannot load %s of OpenCL 1.2", entries[at].name);
        }
    }
}
#endif

static void start(void)
{
    pthread_atfork(NULL, NULL, kiln_note_fork);
#ifdef KILN_DLOPEN_OPENCL
    load_functions();
#endif
}

kiln_status kiln_cl_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KILN_TRY(kiln_check_not_forked());
    pthread_once(&once, start);
    return *failure ? KILN_FAIL(KILN_NO_DEVICE, "no OpenCL device: %s", failure) : KILN_OK;
}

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

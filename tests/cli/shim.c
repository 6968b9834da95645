// Preloaded into a command, this gives it the trouble that KILN_SHIM_BEHAVIOUR names:
//
//   no-f64               the device has no f64 arithmetic
//   no-long              it is an embedded device with no 64-bit integers
//   small-local-memory   it has 4 KiB
//   small-memory         it has 300,000 bytes, and allows 100,000 in one buffer
//   few-arguments        a kernel may take 1,024 bytes of them
//   integrated-gpu       it is a GPU that shares the host's memory
//   gpu-reset            the same, and its second launch fails, as only its event tells
//   nvidia-by-name       it is a GPU with NVIDIA's name, number and answers, under another's driver
//   9999-units           it has that many compute units
//   new-driver           the driver's version is "99.0"
//   long-version         the driver's version has 400 characters, and ends with KILN_SHIM_FILE
//   small-kernels        a kernel allows work-groups of 48 at most, though the device allows more
//   refuse-large-groups  a kernel for work-groups over 32 builds, but cannot be created
//   broken-device        the first device that is asked about answers nothing
//   crash                the compiler aborts
//   hang                 the compiler writes its process's number to KILN_SHIM_FILE, and waits
//   die-writing          the process is killed after it wrote a file, and before it synced it
//
// These are shortages. Each strikes as many times as KILN_SHIM_FILE has bytes, in any processes.
// With no such file it lasts for ever, and time passes 200 times as fast.
//
//   short-context        a context cannot be created, with a code of the driver's own
//   short-build          the compiler gives CL_OUT_OF_HOST_MEMORY
//   short-log            it fails, and only its log tells of memory
//   short-abort          it aborts, as C++ does when an allocation fails
//   short-killed         it is killed
//   short-kernel         creating a kernel gives CL_OUT_OF_RESOURCES
//
// Each launch's grid, each buffer's flags and each flush go to the file KILN_SHIM_LOG, if that is
// set.
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool behaves(const char *behaviour)
{
    const char *chosen = getenv("KILN_SHIM_BEHAVIOUR");
    return chosen && strcmp(chosen, behaviour) == 0;
}

static bool runs_short(const char *behaviour)
{
    if (!behaves(behaviour)) {
        return false;
    }
    const char *path = getenv("KILN_SHIM_FILE");
    struct stat about;
    return !path ||
           (stat(path, &about) == 0 && about.st_size > 0 && truncate(path, about.st_size - 1) == 0);
}

static const struct {
    const char *behaviour;
    cl_device_info key;
    uint64_t number;
} numbers[] = {
    {"no-f64", CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 0},
    {"small-local-memory", CL_DEVICE_LOCAL_MEM_SIZE, 4096},
    {"small-memory", CL_DEVICE_GLOBAL_MEM_SIZE, 300000},
    {"small-memory", CL_DEVICE_MAX_MEM_ALLOC_SIZE, 100000},
    {"few-arguments", CL_DEVICE_MAX_PARAMETER_SIZE, 1024},
    {"integrated-gpu", CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU},
    {"gpu-reset", CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU},
    {"nvidia-by-name", CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU},
    {"nvidia-by-name", CL_DEVICE_VENDOR_ID, 0x10de},
    {"nvidia-by-name", CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 8},
    {"nvidia-by-name", CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 7},
    {"9999-units", CL_DEVICE_MAX_COMPUTE_UNITS, 9999},
};

// Null for the driver's own.
static const char *text_for(cl_device_info key)
{
    static char version[512];
    if (key == CL_DRIVER_VERSION && behaves("long-version")) {
        snprintf(version, sizeof version, "%400s", getenv("KILN_SHIM_FILE"));
        return version;
    }
    if (key == CL_DEVICE_VENDOR && behaves("nvidia-by-name")) {
        return "NVIDIA Corporation";
    }
    return key == CL_DRIVER_VERSION && behaves("new-driver") ? "99.0"
           : key == CL_DEVICE_PROFILE && behaves("no-long")  ? "EMBEDDED_PROFILE"
                                                             : NULL;
}

static void log_event(const char *kind, uint64_t value)
{
    const char *path = getenv("KILN_SHIM_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        fprintf(file, "%s %llu\n", kind, (unsigned long long)value);
        fclose(file);
    }
}

static long built_group;
static bool has_short_log;
static cl_event failed_launch;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's names are long.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void *value,
                       size_t *written)
{
    static cl_device_id first;
    first = first ? first : device;
    if (device == first && behaves("broken-device")) {
        return CL_INVALID_VALUE;
    }
    const char *text = text_for(key);
    if (text) {
        const size_t needed = (size_t)snprintf(value, size, "%s", text) + 1;
        *(written ? written : &(size_t){0}) = needed;
        return value && size < needed ? CL_INVALID_VALUE : CL_SUCCESS;
    }
    for (size_t at = 0; value && at < sizeof numbers / sizeof *numbers; at++) {
        if (key == numbers[at].key && behaves(numbers[at].behaviour)) {
            memcpy(value, &numbers[at].number, size);
            return CL_SUCCESS;
        }
    }
    return REAL(clGetDeviceInfo)(device, key, size, value, written);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *code)
{
    if (runs_short("short-context")) {
        *code = 999;
        return NULL;
    }
    return REAL(clCreateContext)(properties, count, devices, notify, user, code);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    if (runs_short("short-kernel")) {
        *code = CL_OUT_OF_RESOURCES;
        return NULL;
    }
    if (built_group > 32 && behaves("refuse-large-groups")) {
        *code = CL_INVALID_KERNEL;
        return NULL;
    }
    return REAL(clCreateKernel)(program, name, code);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    log_event("buffer", flags);
    return REAL(clCreateBuffer)(context, flags, size, host, code);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *grid, const size_t *group,
                              cl_uint count, const cl_event *waits, cl_event *event)
{
    log_event("launch", grid[0] * grid[1]);
    static int launches;
    const cl_int code =
        REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, grid, group, count, waits, event);
    if (behaves("gpu-reset") && ++launches == 2 && event) {
        failed_launch = *event;
    }
    return code;
}

cl_int clGetEventInfo(cl_event event, cl_event_info key, size_t size, void *value, size_t *written)
{
    const cl_int code = REAL(clGetEventInfo)(event, key, size, value, written);
    if (event == failed_launch && key == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *(cl_int *)value == CL_COMPLETE) {
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    }
    return code;
}

cl_int clFlush(cl_command_queue queue)
{
    log_event("flush", 0);
    return REAL(clFlush)(queue);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info key, size_t size, void *value,
                                size_t *written)
{
    const cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, key, size, value, written);
    if (value && key == CL_KERNEL_WORK_GROUP_SIZE && behaves("small-kernels")) {
        *(size_t *)value = 48;
    }
    return code;
}

static void announce_and_wait(void)
{
    const char *path = getenv("KILN_SHIM_FILE");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%d\n", (int)getpid());
        fclose(file);
    }
    sleep(60);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    const char *group = strstr(options, "-DGROUP=");
    built_group = group ? strtol(group + strlen("-DGROUP="), NULL, 10) : 0;
    if (behaves("crash")) {
        fputs("the compiler's last words\n", stderr);
        abort();
    }
    if (behaves("hang")) {
        announce_and_wait();
    }
    if (runs_short("short-abort")) {
        fputs("terminate called after throwing an instance of 'std::bad_alloc'\n", stderr);
        abort();
    }
    if (runs_short("short-killed")) {
        raise(SIGKILL);
    }
    if (runs_short("short-build")) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    has_short_log = runs_short("short-log");
    if (has_short_log) {
        return CL_BUILD_PROGRAM_FAILURE;
    }
    return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key,
                             size_t size, void *value, size_t *written)
{
    if (key != CL_PROGRAM_BUILD_LOG || !has_short_log) {
        return REAL(clGetProgramBuildInfo)(program, device, key, size, value, written);
    }
    const int length = snprintf(value, size, "ptxas fatal   : Memory allocation failure");
    if (written) {
        *written = (size_t)length + 1;
    }
    return CL_SUCCESS;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    enum { SPEED = 200, SECOND = 1000000000 };
    const int result = REAL(clock_gettime)(clock, time);
    const char *chosen = getenv("KILN_SHIM_BEHAVIOUR");
    const bool is_shortage = chosen && strncmp(chosen, "short-", strlen("short-")) == 0;
    if (clock == CLOCK_MONOTONIC && is_shortage && !getenv("KILN_SHIM_FILE")) {
        const int64_t nanoseconds = (int64_t)time->tv_nsec * SPEED;
        time->tv_sec = time->tv_sec * SPEED + nanoseconds / SECOND;
        time->tv_nsec = nanoseconds % SECOND;
    }
    return result;
}

int fsync(int file)
{
    if (behaves("die-writing")) {
        raise(SIGKILL);
    }
    return REAL(fsync)(file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

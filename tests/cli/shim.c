// Preloaded into a command, this gives it the trouble that KILN_SHIM_BEHAVIOUR names:
//
//   no-f64         the device has no f64 arithmetic
//   new-driver     the driver's version is "99.0"
//   small-kernels  a kernel allows work-groups of 48 at most, though the device allows more
//   broken-device  the first device that is asked about answers nothing
//   crash          the compiler aborts
//   hang           the compiler writes its process's number to the file KILN_SHIM_FILE, then waits
//   die-writing    the process is killed after it wrote a file, and before it synced it
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static bool behaves(const char *behaviour)
{
    const char *chosen = getenv("KILN_SHIM_BEHAVIOUR");
    return chosen && strcmp(chosen, behaviour) == 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's names are long.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void *value,
                       size_t *written)
{
    static cl_device_id first;
    first = first ? first : device;
    if (device == first && behaves("broken-device")) {
        return CL_INVALID_VALUE;
    }
    const cl_int code = REAL(clGetDeviceInfo)(device, key, size, value, written);
    if (value && key == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE && behaves("no-f64")) {
        memset(value, 0, size);
    }
    if (value && key == CL_DRIVER_VERSION && behaves("new-driver")) {
        snprintf(value, size, "99.0");
    }
    return code;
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
    if (behaves("crash")) {
        fputs("the compiler's last words\n", stderr);
        abort();
    }
    if (behaves("hang")) {
        announce_and_wait();
    }
    return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

int fsync(int file)
{
    if (behaves("die-writing")) {
        raise(SIGKILL);
    }
    return REAL(fsync)(file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "bake/offline.h"

#include "support/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define TOOL_OUTPUT "tool-output"

// Runs an argument list, never a shell. What it printed goes to `output`, or into the message.
static kiln_status run_tool(const char *const *command, char *output, size_t capacity)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, TOOL_OUTPUT,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t process = 0;
    const int problem =
        posix_spawnp(&process, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem != 0) {
        return KILN_FAIL(KILN_UNSUPPORTED,
                         "cannot run %s: %s; install it, or add its folder to PATH", command[0],
                         strerror(problem));
    }
    int how = 0;
    struct kiln_bytes printed;
    waitpid(process, &how, 0);
    KILN_TRY(kiln_file_read(TOOL_OUTPUT, 1 << 26, &printed));
    const char *text = (const char *)printed.data;
    kiln_status status = KILN_OK;
    if (WIFSIGNALED(how)) {
        status = KILN_FAIL(KILN_DRIVER_ERROR, "%s crashed (%s)\n%s", command[0],
                           strsignal(WTERMSIG(how)), text);
    } else if (WEXITSTATUS(how) != 0) {
        status = KILN_FAIL(KILN_COMPILE_ERROR, "%s failed:\n%s", command[0], text);
    }
    snprintf(output, capacity, "%s", text);
    free(printed.data);
    return status;
}

// Writes the tool's input, runs it, and reads the file that it should have made.
static kiln_status convert(const char *const *command, const char *input_path,
                           struct kiln_bytes input, const char *output_path,
                           struct kiln_bytes *output)
{
    unlink(output_path);
    KILN_TRY(kiln_file_replace(input_path, &input, 1));
    KILN_TRY(run_tool(command, NULL, 0));
    return kiln_file_read(output_path, KILN_MAX_BLOB_BYTES, output);
}

static struct kiln_bytes bytes_of(const char *text)
{
    return (struct kiln_bytes){(uint8_t *)text, strlen(text)};
}

kiln_status note_tool_version(struct destination *destination, const char *const *command)
{
    const size_t used = strlen(destination->tools);
    return run_tool(command, destination->tools + used, (sizeof destination->tools - used) / 2);
}

static const char *setting(const char *variable, const char *otherwise)
{
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

static const char *clang(void)
{
    return setting("KILN_CLANG", "clang-15");
}

static const char *libclc(void)
{
    return setting("KILN_LIBCLC", "/usr/lib/clc/nvptx64--nvidiacl.bc");
}

static const char *after_colon(const char *name)
{
    return strchr(name, ':') + 1;
}

kiln_status assemble_ptx(struct kiln_bytes ptx, const char *architecture, struct kiln_bytes *cubin)
{
    const char *command[] = {
        "ptxas", "-arch", after_colon(architecture), "program.ptx", "-o", "program.cubin", NULL};
    return convert(command, "program.ptx", ptx, "program.cubin", cubin);
}

static kiln_status compile_for_nvidia(const struct destination *destination, const char *source,
                                      char *options, struct kiln_bytes *binary)
{
    enum { FIXED = 20, MOST = 32 };
    // The PTX is for an old architecture that any clang knows. ptxas fits it to the real one.
    // A driver defines __OPENCL_VERSION__, but clang does not.
    const char *command[MOST] = {clang(),
                                 "-x",
                                 "cl",
                                 "-target",
                                 "nvptx64-nvidia-nvcl",
                                 "-march=sm_52",
                                 "-O3",
                                 "-S",
                                 "-fno-caret-diagnostics",
                                 "-Xclang",
                                 "-mlink-builtin-bitcode",
                                 "-Xclang",
                                 libclc(),
                                 "-ffp-contract=on",
                                 "-D__OPENCL_VERSION__=120",
                                 "-Xclang",
                                 "-finclude-default-header",
                                 "program.cl",
                                 "-o",
                                 "clang.ptx"};
    size_t count = FIXED;
    // Options come from a bundle, so only OpenCL's own are passed on.
    for (const char *word; count + 1 < MOST && (word = strsep(&options, " "));) {
        if (strncmp(word, "-cl-", 4) == 0 || strncmp(word, "-D", 2) == 0 ||
            strcmp(word, "-w") == 0) {
            command[count++] = word;
        }
    }
    struct kiln_bytes ptx;
    KILN_TRY(convert(command, "program.cl", bytes_of(source), "clang.ptx", &ptx));
    const kiln_status status = assemble_ptx(ptx, destination->device.architecture, binary);
    free(ptx.data);
    return status;
}

static kiln_status describe_nvidia(struct destination *destination)
{
    struct kiln_device *device = &destination->device;
    const char *name = after_colon(destination->name);
    if (strncasecmp(name, "sm_", 3) != 0 || strlen(name) < 5 ||
        name[3 + strspn(name + 3, "0123456789")] != 0) {
        return KILN_INVALID("\"%s\" is no NVIDIA architecture; give one such as nvidia:sm_90",
                            name);
    }
    if (access(libclc(), R_OK) != 0) {
        return KILN_FAIL(KILN_UNSUPPORTED, "cannot read %s; install libclc, or set KILN_LIBCLC",
                         libclc());
    }
    snprintf(device->architecture, sizeof device->architecture, "nvidia:sm_%s", name + 3);
    snprintf(device->info.vendor, sizeof device->info.vendor, "NVIDIA Corporation");
    device->info.has_f64 = 1;
    KILN_TRY(note_tool_version(destination, (const char *[]){clang(), "--version", NULL}));
    return note_tool_version(destination, (const char *[]){"ptxas", "--version", NULL});
}

static kiln_status compile_for_intel(const struct destination *destination, const char *source,
                                     char *options, struct kiln_bytes *binary)
{
    const char *command[] = {"ocloc",
                             "compile",
                             "-file",
                             "program.cl",
                             "-device",
                             after_colon(destination->name),
                             "-options",
                             options,
                             "-output",
                             "program",
                             "-output_no_suffix",
                             NULL};
    return convert(command, "program.cl", bytes_of(source), "program", binary);
}

// Intel's driver has run stale binaries, so these serve only the driver that ocloc came with.
static kiln_status describe_intel(struct destination *destination)
{
    struct kiln_device *device = &destination->device;
    char printed[256];
    KILN_TRY(run_tool((const char *[]){"ocloc", "ids", after_colon(destination->name), NULL},
                      printed, sizeof printed));
    const char *version = printed + strcspn(printed, "0123456789");
    snprintf(device->architecture, sizeof device->architecture, "intel:%.*s",
             (int)strspn(version, "0123456789."), version);
    snprintf(device->info.vendor, sizeof device->info.vendor, "Intel(R) Corporation");
    snprintf(destination->tools, sizeof destination->tools, "%s", destination->name);

    struct kiln_bytes file;
    KILN_TRY(run_tool((const char *[]){"ocloc", "query", "OCL_DRIVER_VERSION", NULL}, NULL, 0));
    KILN_TRY(kiln_file_read("OCL_DRIVER_VERSION", sizeof device->info.driver_version - 1, &file));
    memcpy(device->info.driver_version, file.data, strcspn((const char *)file.data, "\n"));
    free(file.data);

    char options[] = "-cl-std=CL1.2";
    file.data = NULL;
    device->info.has_f64 =
        compile_for_intel(destination,
                          "#ifndef cl_khr_fp64\n#error\n#endif\nkernel void k(void) {}\n", options,
                          &file) == KILN_OK;
    free(file.data);
    return KILN_OK;
}

kiln_status offline_compiler_for(const char *target, const struct offline_compiler **compiler)
{
    static const struct offline_compiler compilers[] = {
        {"nvidia:", describe_nvidia, compile_for_nvidia},
        {"intel:", describe_intel, compile_for_intel},
    };
    for (size_t at = 0; at < KILN_COUNT(compilers); at++) {
        if (strncasecmp(target, compilers[at].prefix, strlen(compilers[at].prefix)) != 0) {
            continue;
        }
        // The name becomes a tool's argument, and must not read as an option.
        const char *name = after_colon(target);
        const size_t length =
            strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-");
        if (length > 0 && length <= 20 && name[length] == 0 && *name != '-') {
            *compiler = &compilers[at];
            return KILN_OK;
        }
    }
    return KILN_INVALID("unknown target \"%s\"; targets look like nvidia:sm_90 or intel:tgllp",
                        target);
}

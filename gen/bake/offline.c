#include "bake/offline.h"

#include "support/memory.h"
#include "support/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static struct kiln_bytes bytes_of(const char *text)
{
    return (struct kiln_bytes){(uint8_t *)text, strlen(text)};
}

kiln_status only_shortage(kiln_status status)
{
    return kiln_classify_shortage(status) == KILN_OUT_OF_MEMORY ? KILN_OUT_OF_MEMORY : KILN_OK;
}

kiln_status note_tool_version(struct destination *destination, const char *const *command)
{
    char version[1024];
    KILN_TRY(tool_run(command, version, sizeof version));
    kiln_digest_add_text(&destination->tools, version);
    return KILN_OK;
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

kiln_status assemble_ptx(struct kiln_bytes ptx, const char *architecture, const char *options,
                         struct kiln_bytes *cubin)
{
    static const char option[] = "-DKILN_MOST_REGISTERS=";
    const char *found = strstr(options, option);
    char limit[48];
    snprintf(limit, sizeof limit, "--maxrregcount=%ld",
             found ? strtol(found + strlen(option), NULL, 10) : 0);
    const char *command[] = {"ptxas",
                             "-arch",
                             after_colon(architecture),
                             TEMPORARY("program.ptx"),
                             "-o",
                             TEMPORARY("program.cubin"),
                             found ? limit : NULL,
                             NULL};
    return tool_convert(command, "program.ptx", ptx, "program.cubin", cubin);
}

struct needed_architecture needed_architecture(const char *options)
{
    static const char option[] = "-DKILN_ARCHITECTURE=sm_";
    const char *found = strstr(options, option);
    char *end = NULL;
    const long number = found ? strtol(found + strlen(option), &end, 10) : 0;
    return (struct needed_architecture){number, found && *end == 'a'};
}

// Clang knows neither the newer instructions nor their targets, so its PTX gets a new header.
static kiln_status assemble_for(struct kiln_bytes ptx, const char *options,
                                const char *architecture, struct kiln_bytes *binary)
{
    struct needed_architecture needed = needed_architecture(options);
    const char *body = strstr((const char *)ptx.data, ".address_size");
    if (!needed.number && body && strstr(body, "dp4a.")) {
        needed.number = KILN_FIRST_WITH_DP4A;
    }
    if (!needed.number || !body) {
        return assemble_ptx(ptx, architecture, options, binary);
    }
    const char *mark = needed.is_exact ? "a" : "";
    char *text = format_text(".version %s\n.target sm_%ld%s\n%s", needed.is_exact ? "8.0" : "7.0",
                             needed.number, mark, body);
    char *target = format_text("%s%s", architecture, mark);
    const kiln_status status = assemble_ptx(bytes_of(text), target, options, binary);
    free(text);
    free(target);
    return status;
}

kiln_status compile_for_nvidia(const struct destination *destination, const char *source,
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
                                 TEMPORARY("program.cl"),
                                 "-o",
                                 TEMPORARY("clang.ptx")};
    size_t count = FIXED;
    // Options come from a bundle, so only OpenCL's own are passed on.
    char *words = format_text("%s", options);
    char *rest = words;
    for (const char *word; count + 1 < MOST && (word = strsep(&rest, " "));) {
        if (strncmp(word, "-cl-", 4) == 0 || strncmp(word, "-D", 2) == 0 ||
            strcmp(word, "-w") == 0) {
            command[count++] = word;
        }
    }
    struct kiln_bytes ptx;
    kiln_status status = tool_convert(command, "program.cl", bytes_of(source), "clang.ptx", &ptx);
    free(words);
    KILN_TRY(status);
    status = assemble_for(ptx, options, destination->device.architecture, binary);
    free(ptx.data);
    return status;
}

kiln_status note_clang(struct destination *destination)
{
    // It is linked into every binary, and has no version to ask for.
    struct kiln_bytes library;
    if (kiln_file_read(libclc(), KILN_MAX_BLOB_BYTES, &library) != KILN_OK) {
        return KILN_FAIL(KILN_UNSUPPORTED, "cannot read %s; install libclc, or set KILN_LIBCLC",
                         libclc());
    }
    kiln_digest_add(&destination->tools, library.data, library.size);
    free(library.data);
    KILN_TRY(note_tool_version(destination, (const char *[]){clang(), "--version", NULL}));
    destination->has_clang = true;
    return KILN_OK;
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
    KILN_TRY(note_clang(destination));
    kiln_device_name_nvidia(device, strtol(name + 3, NULL, 10));
    snprintf(device->info.vendor, sizeof device->info.vendor, "NVIDIA Corporation");
    device->info.has_f64 = 1;
    return note_tool_version(destination, (const char *[]){"ptxas", "--version", NULL});
}

static kiln_status compile_for_intel(const struct destination *destination, const char *source,
                                     char *options, struct kiln_bytes *binary)
{
    const char *command[] = {"ocloc",
                             "compile",
                             "-file",
                             TEMPORARY("program.cl"),
                             "-device",
                             after_colon(destination->name),
                             "-options",
                             options,
                             "-output",
                             "program",
                             "-out_dir",
                             TEMPORARY(""),
                             "-output_no_suffix",
                             NULL};
    return tool_convert(command, "program.cl", bytes_of(source), "program", binary);
}

// Intel's driver has run stale binaries, so these serve only the driver that ocloc came with.
static kiln_status describe_intel(struct destination *destination)
{
    struct kiln_device *device = &destination->device;
    char printed[256];
    KILN_TRY(tool_run((const char *[]){"ocloc", "ids", after_colon(destination->name), NULL},
                      printed, sizeof printed));
    const char *version = printed + strcspn(printed, "0123456789");
    snprintf(device->architecture, sizeof device->architecture, "intel:%.*s",
             (int)strspn(version, "0123456789."), version);
    snprintf(device->info.vendor, sizeof device->info.vendor, "Intel(R) Corporation");
    kiln_digest_add_text(&destination->tools, destination->name);

    struct kiln_bytes file;
    KILN_TRY(
        tool_run_in_own_folder((const char *[]){"ocloc", "query", "OCL_DRIVER_VERSION", NULL}));
    KILN_TRY(tool_read("OCL_DRIVER_VERSION", sizeof device->info.driver_version - 1, &file));
    memcpy(device->info.driver_version, file.data, strcspn((const char *)file.data, "\n"));
    free(file.data);

    char options[] = "-cl-std=CL1.2";
    file.data = NULL;
    const kiln_status status = compile_for_intel(
        destination, "#ifndef cl_khr_fp64\n#error\n#endif\nkernel void k(void) {}\n", options,
        &file);
    device->info.has_f64 = status == KILN_OK;
    free(file.data);
    return only_shortage(status);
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

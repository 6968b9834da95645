#include "support/tool.h"

#include "support/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRINTED "tool-output"

enum { MAX_WORDS = 64, CANNOT_RUN = 127, MAX_OUTPUT_BYTES = 256 << 20 };

// So that a list of folders means the same after a change of working folder.
static void make_absolute(const char *variable)
{
    char *rest = getenv(variable) ? format_text("%s", getenv(variable)) : NULL;
    struct buffer list = {0};
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *absolute = realpath(*folder ? folder : ".", NULL);
        buffer_add_text(&list, list.size ? ":" : "");
        buffer_add_text(&list, absolute ? absolute : folder);
    }
    if (list.data) {
        setenv(variable, (const char *)list.data, 1);
    }
}

static _Noreturn void become(const char *const *command, bool in_own_folder)
{
    char *words[MAX_WORDS] = {0};
    for (size_t at = 0; command[at] && at + 1 < MAX_WORDS; at++) {
        words[at] =
            *command[at] == *TEMPORARY("") ? worker_path(command[at] + 1) : (char *)command[at];
    }
    const int printed = open(worker_path(PRINTED), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    if (in_own_folder) {
        make_absolute("PATH");
        make_absolute("LD_LIBRARY_PATH");
    }
    if (words[0] && (!in_own_folder || chdir(worker_path("")) == 0)) {
        execvp(words[0], words);
    }
    dprintf(STDERR_FILENO, "%s", strerror(errno));
    _exit(CANNOT_RUN);
}

static kiln_status run(const char *const *command, bool in_own_folder, char *output,
                       size_t capacity)
{
    const pid_t process = fork();
    if (process == 0) {
        become(command, in_own_folder);
    }
    int how = 0;
    struct kiln_bytes printed;
    if (process < 0 || waitpid(process, &how, 0) < 0) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot run %s: %s", command[0], strerror(errno));
    }
    KILN_TRY(tool_read(PRINTED, 1 << 26, &printed));
    const char *text = (const char *)printed.data;
    kiln_status status = KILN_OK;
    if (WIFSIGNALED(how)) {
        // SIGKILL is how the system frees memory.
        status = KILN_FAIL(WTERMSIG(how) == SIGKILL ? KILN_OUT_OF_MEMORY : KILN_DRIVER_ERROR,
                           "%s crashed (%s)\n%s", command[0], strsignal(WTERMSIG(how)), text);
    } else if (WEXITSTATUS(how) == CANNOT_RUN) {
        status =
            KILN_FAIL(KILN_UNSUPPORTED, "cannot run %s: %s; install it, or add its folder to PATH",
                      command[0], text);
    } else if (WEXITSTATUS(how) != 0) {
        status = KILN_FAIL(KILN_COMPILE_ERROR, "%s failed:\n%s", command[0], text);
    } else {
        snprintf(output, capacity, "%s", text);
    }
    free(printed.data);
    return status;
}

kiln_status tool_run(const char *const *command, char *output, size_t capacity)
{
    return run(command, false, output, capacity);
}

kiln_status tool_run_in_own_folder(const char *const *command)
{
    return run(command, true, NULL, 0);
}

kiln_status tool_read(const char *name, uint64_t limit, struct kiln_bytes *content)
{
    char *path = worker_path(name);
    const kiln_status status = kiln_file_read(path, limit, content);
    free(path);
    return status;
}

kiln_status tool_convert(const char *const *command, const char *input_name,
                         struct kiln_bytes input, const char *output_name,
                         struct kiln_bytes *output)
{
    char *input_path = worker_path(input_name);
    char *output_path = worker_path(output_name);
    unlink(output_path);
    const kiln_status status = kiln_file_replace(input_path, &input, 1);
    free(input_path);
    free(output_path);
    KILN_TRY(status);
    KILN_TRY(tool_run(command, NULL, 0));
    return tool_read(output_name, MAX_OUTPUT_BYTES, output);
}

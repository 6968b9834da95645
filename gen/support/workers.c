#include "support/workers.h"

#include "bake/bake.h"
#include "support/progress.h"
#include "support/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_FILE "output"

// In seconds: how long a shortage may keep every job from finishing, and the pauses between tries.
static const double patience = 120, first_pause = 0.25, longest_pause = 10;

struct reply {
    uint64_t status;
    uint64_t size;
};

struct worker {
    pid_t process; // 0 if it is not running.
    size_t job;
    double pause;    // Its latest, which doubles with each shortage.
    double retry_at; // When it tries its job again, or 0.
};

struct pool {
    const struct work *work;
    char *folder;
    struct worker *workers;
    struct pollfd *sockets;
    size_t count;
    size_t started;
    size_t finished;
    double short_since; // The first shortage since a job last finished, or 0.
    bool has_waited;
};

static volatile sig_atomic_t interrupted;
static const char *own_folder; // In a worker.

char *worker_path(const char *name)
{
    return format_text("%s/%s", own_folder, name);
}

void worker_announce(const char *activity)
{
    if (ftruncate(STDERR_FILENO, 0) == 0) {
        dprintf(STDERR_FILENO, "%s\n", activity);
    }
}

static void note_interruption(int signal_number)
{
    interrupted = signal_number;
}

static bool send_all(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = recv(socket, (char *)bytes + done, size - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static _Noreturn void serve(const struct work *work, int socket, const char *folder)
{
    // A group of its own lets the parent stop the compilers that it starts too.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // It keeps the caller's working folder, which paths in the environment may be relative to.
    own_folder = folder;
    mkdir(folder, 0700);
    // Compilers chatter. What they said is shown only if the process dies.
    const int output =
        open(worker_path(OUTPUT_FILE), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    // PoCL's processes race if they share a cache, and a warm one would add to its binaries.
    if (!work->keeps_driver_cache) {
        setenv("POCL_CACHE_DIR", folder, 1);
        setenv("CUDA_CACHE_DISABLE", "1", 1);
    }
    for (size_t job = 0; receive_all(socket, &job, sizeof job);) {
        struct buffer result = {0};
        const kiln_status status = work->run(work->user, job, &result);
        if (status != KILN_OK) {
            result.size = 0;
            buffer_add_text(&result, kiln_last_error());
        }
        send_all(socket, &(struct reply){status, result.size}, sizeof(struct reply));
        send_all(socket, result.data, result.size);
        free(result.data);
    }
    _exit(EXIT_SUCCESS);
}

static kiln_status start_worker(struct pool *pool, size_t at)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot start a worker process: %s", strerror(errno));
    }
    fflush(NULL);
    const pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        serve(pool->work, ends[1], format_text("%s/%zu", pool->folder, at));
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return KILN_FAIL(KILN_IO_ERROR, "cannot start a worker process: %s", strerror(errno));
    }
    pool->workers[at].process = process;
    pool->sockets[at] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return KILN_OK;
}

// Returns its wait status.
static int stop_worker(struct pool *pool, size_t at)
{
    int how = 0;
    const pid_t process = pool->workers[at].process;
    if (process > 0) {
        kill(-process, SIGKILL);
        kill(process, SIGKILL);
        while (waitpid(process, &how, 0) < 0 && errno == EINTR) {
        }
        close(pool->sockets[at].fd);
    }
    pool->workers[at].process = 0;
    pool->sockets[at].fd = -1;
    return how;
}

static kiln_status send_job(struct pool *pool, size_t at)
{
    struct worker *worker = &pool->workers[at];
    KILN_TRY(worker->process ? KILN_OK : start_worker(pool, at));
    worker->retry_at = 0;
    send_all(pool->sockets[at].fd, &worker->job, sizeof worker->job);
    return KILN_OK;
}

static kiln_status give_job(struct pool *pool, size_t at)
{
    if (pool->started == pool->work->count) {
        stop_worker(pool, at);
        return KILN_OK;
    }
    pool->workers[at].job = pool->started++;
    pool->workers[at].pause = 0;
    return send_job(pool, at);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where)
{
    (void)about, (void)kind, (void)where;
    remove(path);
    return 0;
}

static void remove_folder(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

// The worker has been stopped, so what it held is free for the others while it waits.
static kiln_status postpone_job(struct pool *pool, size_t at)
{
    const double now = seconds_now();
    if (pool->short_since == 0) {
        pool->short_since = now;
    }
    if (now - pool->short_since > patience) {
        return KILN_FAIL(KILN_OUT_OF_MEMORY,
                         "resources were still short after %.0f seconds; run fewer builds at "
                         "once, or lower --jobs: %s",
                         patience, kiln_last_error());
    }
    if (!pool->has_waited) {
        pool->has_waited = true;
        progress_clear();
        fprintf(stderr, "note: waiting for resources: %s\n", kiln_last_error());
    }
    // The driver may have left half-written files in its cache.
    char *folder = format_text("%s/%zu", pool->folder, at);
    remove_folder(folder);
    free(folder);

    struct worker *worker = &pool->workers[at];
    worker->pause = worker->pause == 0 ? first_pause : 2 * worker->pause;
    if (worker->pause > longest_pause) {
        worker->pause = longest_pause;
    }
    worker->retry_at = now + worker->pause;
    return KILN_OK;
}

static kiln_status retry_due_jobs(struct pool *pool)
{
    for (size_t at = 0; at < pool->count; at++) {
        const double retry_at = pool->workers[at].retry_at;
        if (retry_at > 0 && retry_at <= seconds_now()) {
            KILN_TRY(send_job(pool, at));
        }
    }
    return KILN_OK;
}

static kiln_status describe_death(struct pool *pool, size_t at)
{
    enum { SHOWN = 600 };
    const int how = stop_worker(pool, at);
    char *path = format_text("%s/%zu/" OUTPUT_FILE, pool->folder, at);
    struct kiln_bytes output = {0};
    kiln_file_read(path, 1 << 24, &output);
    kiln_set_error("the driver's process crashed (%s)%s%s",
                   !WIFSIGNALED(how)          ? "it exited"
                   : WTERMSIG(how) == SIGALRM ? "it hung, and was stopped"
                                              : strsignal(WTERMSIG(how)),
                   output.size ? ", after printing:\n" : "",
                   output.size
                       ? (const char *)output.data + (output.size > SHOWN ? output.size - SHOWN : 0)
                       : "");
    free(output.data);
    free(path);
    // SIGKILL is how the system frees memory. A program's own faults raise other signals.
    const bool was_killed = WIFSIGNALED(how) && WTERMSIG(how) == SIGKILL;
    return was_killed ? KILN_OUT_OF_MEMORY : kiln_classify_shortage(KILN_DRIVER_ERROR);
}

// A compiler that finds no room fails in many ways, and may remove what it wrote.
static bool is_full(const char *folder)
{
    enum { LEAST_ROOM = 4 << 20 };
    struct statvfs about;
    return statvfs(folder, &about) == 0 && about.f_blocks > 0 &&
           ((uint64_t)about.f_bavail * about.f_frsize < LEAST_ROOM ||
            (about.f_files > 0 && about.f_favail < 16));
}

static kiln_status collect_from(struct pool *pool, size_t at)
{
    struct reply reply = {0};
    bool alive = receive_all(pool->sockets[at].fd, &reply, sizeof reply);
    struct kiln_bytes result = {allocate_zeroed((size_t)reply.size + 1, 1), (size_t)reply.size};
    alive = alive && receive_all(pool->sockets[at].fd, result.data, result.size);
    kiln_status status = alive ? (kiln_status)reply.status : describe_death(pool, at);
    if (alive && status != KILN_OK) {
        kiln_set_error("%s", (const char *)result.data);
        stop_worker(pool, at);
    }
    if (status != KILN_OK && is_full(pool->folder)) {
        free(result.data);
        return KILN_FAIL(KILN_IO_ERROR,
                         "the temporary folder %.*s is full; set TMPDIR to one with room",
                         (int)(strrchr(pool->folder, '/') - pool->folder), pool->folder);
    }
    if (status == KILN_OUT_OF_MEMORY && pool->work->waits_out_shortages) {
        free(result.data);
        return postpone_job(pool, at);
    }
    pool->short_since = 0;
    status = pool->work->collect(pool->work->user, pool->workers[at].job, status, result);
    free(result.data);
    pool->finished++;
    return status == KILN_OK ? give_job(pool, at) : status;
}

static kiln_status drive(struct pool *pool)
{
    const struct work *work = pool->work;
    for (size_t at = 0; at < pool->count; at++) {
        KILN_TRY(give_job(pool, at));
    }
    while (pool->finished < work->count && !interrupted &&
           (work->deadline == 0 || seconds_now() < work->deadline)) {
        if (work->activity) {
            progress_show(work->activity, pool->finished, work->count);
        }
        KILN_TRY(retry_due_jobs(pool));
        const int ready = poll(pool->sockets, pool->count, 200);
        for (size_t at = 0; ready > 0 && at < pool->count; at++) {
            KILN_TRY(pool->sockets[at].revents ? collect_from(pool, at) : KILN_OK);
        }
    }
    return KILN_OK;
}

kiln_status work_run(const struct work *work)
{
    const char *temporary = getenv("TMPDIR");
    struct pool pool = {.work = work,
                        .count = work->count < work->processes ? work->count : work->processes};
    if (pool.count == 0) {
        return KILN_OK;
    }
    pool.folder =
        format_text("%s/kiln-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(pool.folder)) {
        kiln_set_error("cannot create %s: %s; set TMPDIR to a writable folder", pool.folder,
                       strerror(errno));
        free(pool.folder);
        return KILN_IO_ERROR;
    }
    pool.workers = allocate_zeroed(pool.count, sizeof *pool.workers);
    pool.sockets = allocate_zeroed(pool.count, sizeof *pool.sockets);
    // An interrupt waits until the workers and their files are gone.
    const sighandler_t on_interrupt = signal(SIGINT, note_interruption);
    const sighandler_t on_terminate = signal(SIGTERM, note_interruption);
    const kiln_status status = drive(&pool);
    for (size_t at = 0; at < pool.count; at++) {
        stop_worker(&pool, at);
    }
    if (work->activity) {
        progress_clear();
    }
    remove_folder(pool.folder);
    free(pool.folder);
    free(pool.workers);
    free(pool.sockets);
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_terminate);
    if (interrupted) {
        raise(interrupted);
        return KILN_FAIL(KILN_IO_ERROR, "interrupted");
    }
    return status;
}

struct once {
    kiln_status (*run)(void *user, size_t job, struct buffer *result);
    void *user;
    struct kiln_bytes result;
};

static kiln_status run_once(void *user, size_t job, struct buffer *result)
{
    const struct once *once = user;
    return kiln_classify_shortage(once->run(once->user, job, result));
}

static kiln_status collect_once(void *user, size_t job, kiln_status status,
                                struct kiln_bytes result)
{
    const struct once *once = user;
    (void)job;
    if (status == KILN_OK) {
        memcpy(once->result.data, result.data, once->result.size);
    }
    return status;
}

kiln_status work_once(kiln_status (*run)(void *user, size_t job, struct buffer *result), void *user,
                      void *result, size_t size)
{
    struct once once = {run, user, {result, size}};
    return work_run(&(struct work){.count = 1,
                                   .processes = 1,
                                   .user = &once,
                                   .run = run_once,
                                   .collect = collect_once,
                                   .waits_out_shortages = true});
}

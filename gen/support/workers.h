// Runs jobs in child processes. Drivers compile one program at a time, crash on bad days, and do
// not survive a fork, so the commands that build never open OpenCL in their own process.
#ifndef KILN_GEN_WORKERS_H
#define KILN_GEN_WORKERS_H

#include "support/memory.h"

#include <stdbool.h>

struct work {
    size_t count;
    size_t processes;
    const char *activity; // For the progress line, or null.
    double deadline;      // By seconds_now, or 0. Jobs unfinished by then are dropped.
    void *user;

    // In a child.
    kiln_status (*run)(void *user, size_t job, struct buffer *result);

    // In the parent. A job that failed or crashed has set the message. Returning a failure stops
    // all work. A new child takes over after any failure, since the old one may be damaged.
    kiln_status (*collect)(void *user, size_t job, kiln_status status, struct kiln_bytes result);

    // A job that gives KILN_OUT_OF_MEMORY, or whose process is killed, is tried again later and
    // never collected as a failure. If the shortage lasts, all work fails.
    bool waits_out_shortages;

    bool keeps_driver_cache; // Otherwise each child gives the driver an empty cache of its own.
};

kiln_status work_run(const struct work *work);

// In a child: says what it is about to do, for the message if it then dies.
void worker_announce(const char *activity);

// In a child: a path in a folder of its own, which is removed afterwards. The caller frees it.
char *worker_path(const char *name);

// Runs one job, and copies its result of exactly `size` bytes. It waits out shortages.
kiln_status work_once(kiln_status (*run)(void *user, size_t job, struct buffer *result), void *user,
                      void *result, size_t size);

#endif

#include "support/stopwatch.h"

#include "base/error.h"
#include "base/numbers.h"

#include <time.h>

enum { BATCHES = 5, MOST_RUNS = 100 };
static const double BATCH_SECONDS = 0.002;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

kiln_status time_queued(kiln_queue *queue, kiln_status (*enqueue)(const void *), const void *work,
                        double *seconds)
{
    *seconds = 1e9;
    // The first batch is one run, which sizes the next.
    for (int batch = 0; batch <= BATCHES; batch++) {
        const int runs = (int)kiln_min((int64_t)(BATCH_SECONDS / *seconds) + 1, MOST_RUNS);
        const double start = seconds_now();
        for (int run = 0; run < runs; run++) {
            KILN_TRY(enqueue(work));
        }
        KILN_TRY(kiln_queue_finish(queue));
        const double each = (seconds_now() - start) / runs;
        *seconds = each < *seconds ? each : *seconds;
    }
    return KILN_OK;
}

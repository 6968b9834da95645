// The clock, and the time of queued work.
#ifndef KILN_GEN_STOPWATCH_H
#define KILN_GEN_STOPWATCH_H

#include <kiln/queue.h>

double seconds_now(void);

// The seconds of one `enqueue`: the best of several batches, each long enough to hide the wait at
// its end.
kiln_status time_queued(kiln_queue *queue, kiln_status (*enqueue)(const void *), const void *work,
                        double *seconds);

#endif

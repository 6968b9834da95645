// Finds the launches that failed on the device. OpenCL tells of one only in its event, and
// clFinish may still succeed. A reset may lose any buffer, so a failure lasts as the context does.
#ifndef KILN_CONTEXT_LAUNCHES_H
#define KILN_CONTEXT_LAUNCHES_H

#include "driver/device.h"

#include <pthread.h>

struct kiln_launches {
    pthread_mutex_t lock;
    cl_event *events; // Of those that may not have ended.
    size_t count;
    size_t count_after_sweep;
    cl_int failure;
};

// An event costs time. A phone may drop one launch and run the next, so there each is watched.
// Another GPU is lost for good, which a run's last launch shows. NVIDIA's waits fail by themselves.
bool kiln_launch_is_watched(const struct kiln_device *device, bool ends_run);

// Takes over the event, even if it fails.
kiln_status kiln_launches_watch(struct kiln_launches *launches, cl_event event);

// After a wait: fails if any launch has.
kiln_status kiln_launches_check(struct kiln_launches *launches);

void kiln_launches_free(struct kiln_launches *launches);

#endif

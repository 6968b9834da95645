#include "context/launches.h"

#include "base/array.h"

#include <stdlib.h>

enum { LEAST_SWEPT = 1024 };

// With the lock held: drops the launches that have ended, and notes the first that failed.
static void sweep(struct kiln_launches *launches)
{
    size_t kept = 0;
    for (size_t at = 0; at < launches->count; at++) {
        cl_event event = launches->events[at];
        cl_int state = CL_COMPLETE;
        CL(GetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state > CL_COMPLETE) {
            launches->events[kept++] = event;
        } else {
            launches->failure = launches->failure ? launches->failure : state;
            CL(ReleaseEvent)(event);
        }
    }
    launches->count = launches->count_after_sweep = kept;
}

bool kiln_launch_is_watched(const struct kiln_device *device, bool ends_run)
{
    return device->is_integrated_gpu ||
           (ends_run && device->info.kind == KILN_DEVICE_GPU && !kiln_device_is_nvidia(device));
}

kiln_status kiln_launches_watch(struct kiln_launches *launches, cl_event event)
{
    pthread_mutex_lock(&launches->lock);
    if (launches->count >= LEAST_SWEPT + 2 * launches->count_after_sweep) {
        sweep(launches);
    }
    const kiln_status status =
        kiln_array_append(&launches->events, &launches->count, &event, sizeof(cl_event));
    pthread_mutex_unlock(&launches->lock);
    if (status != KILN_OK) {
        CL(ReleaseEvent)(event);
    }
    return status;
}

kiln_status kiln_launches_check(struct kiln_launches *launches)
{
    pthread_mutex_lock(&launches->lock);
    sweep(launches);
    const cl_int failure = launches->failure;
    pthread_mutex_unlock(&launches->lock);
    return failure ? KILN_FAIL(KILN_DRIVER_ERROR,
                               "a launch failed on the device with status %d, as after a GPU "
                               "reset; this context's tensors may hold anything, so make a new one",
                               (int)failure)
                   : KILN_OK;
}

void kiln_launches_free(struct kiln_launches *launches)
{
    for (size_t at = 0; at < launches->count; at++) {
        CL(ReleaseEvent)(launches->events[at]);
    }
    free(launches->events);
    pthread_mutex_destroy(&launches->lock);
}

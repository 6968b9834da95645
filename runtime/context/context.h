#ifndef KILN_CONTEXT_CONTEXT_H
#define KILN_CONTEXT_CONTEXT_H

#include "driver/identity.h"

#include <kiln/opencl.h>
#include <pthread.h>

enum { KILN_MIN_LAUNCH = 256, KILN_MAX_LAUNCH = 1 << 30 };

struct kiln_loaded_program {
    cl_program handle; // Null until first use.
    atomic_uint group; // A bake on first use may lower it.
};

// One bundle, as this context's device sees it. The arrays follow the catalog's tables.
struct kiln_shelf {
    kiln_bundle *bundle;
    uint32_t target;
    char *mismatch; // Why its binaries do not serve, if the target is source.
    struct kiln_loaded_program *programs;
    atomic_bool *used_kernels;
    atomic_bool *used_signatures;
};

struct kiln_queue {
    struct kiln_object object;
    kiln_context *context;
    kiln_queue *next; // By falling serial.
    uint64_t serial;
    cl_command_queue handle;
    pthread_mutex_t scratch_lock; // Held from a plan's first launch to its last.
    cl_mem scratch;
    uint64_t scratch_bytes;
    uint64_t scratch_serial;
};

struct kiln_context {
    struct kiln_object object;
    struct kiln_device device;
    cl_context handle;
    kiln_context_options options; // Its strings are the context's own copies.
    struct kiln_shelf *shelves;
    size_t shelf_count;
    pthread_mutex_t load_lock;
    pthread_mutex_t queues_lock;
    kiln_queue *queues;
    kiln_queue *default_queue; // Holds no reference, or the two would keep each other alive.
};

void kiln_context_release(kiln_context *context);

// A null `adopted` makes a new OpenCL queue. The queue holds no reference to the context yet.
kiln_status kiln_queue_open(kiln_context *context, cl_command_queue adopted, kiln_queue **result);
void kiln_queue_close(kiln_queue *queue);

// Waits for the work on every queue.
void kiln_context_finish(kiln_context *context);

// With scratch_lock held: makes the scratch at least this large.
kiln_status kiln_queue_reserve(kiln_queue *queue, uint64_t bytes);

// A number that nothing else has had. OpenCL may reuse a cl_mem's address.
uint64_t kiln_next_serial(void);

// Picks the bundle's target for the context's device. Close the shelf even after a failure.
kiln_status kiln_shelf_open(kiln_context *context, kiln_bundle *bundle, struct kiln_shelf *shelf);
void kiln_shelf_close(struct kiln_shelf *shelf);

// Loads a program if this is its first use. The context keeps the reference.
kiln_status kiln_shelf_program(kiln_context *context, const struct kiln_shelf *shelf,
                               uint32_t program, cl_program *handle);

#endif

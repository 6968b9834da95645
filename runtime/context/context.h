#ifndef KILN_CONTEXT_CONTEXT_H
#define KILN_CONTEXT_CONTEXT_H

#include "context/launches.h"
#include "driver/identity.h"

#include <kiln/opencl.h>
#include <pthread.h>

enum { KILN_MIN_LAUNCH = 256, KILN_INTEGRATED_LAUNCH = 1 << 24, KILN_MAX_LAUNCH = 1 << 30 };

// Kernel objects that plans are done with. Making and releasing one for each call is slow, and in
// PoCL takes time that grows with the number still queued.
struct kiln_spares {
    cl_kernel *handles;
    size_t count;
};

// Where one of a pipeline's constants lies on the device.
struct kiln_constant {
    cl_mem buffer;
    uint64_t serial;
    uint64_t offset;

    // The rest is for weights.c.
    const struct kiln_node_record *node; // Null for a node that is no constant.
    const struct kiln_piece *pieces;
    uint64_t bytes;
    const struct kiln_constant *same; // An equal one, whose place it shares.
    const struct kiln_constant *next; // Another that starts with the same blob.
    bool owns_buffer;
};

// A bundle's constants on the device. The context's load_lock guards them.
struct kiln_weights {
    struct kiln_constant **by_pipeline; // One for each node, from the pipeline's first plan on.
    const struct kiln_constant **by_first_blob;
    uint64_t bytes;
};

// A bundle's binaries, or its source, as this context's device sees them. The arrays follow the
// catalog's tables.
struct kiln_loaded_bundle {
    kiln_bundle *bundle;
    struct kiln_target_list targets;
    char *mismatch;       // For source: why the bundle's binaries do not serve. Otherwise null.
    cl_program *programs; // Each is null until its first use.
    atomic_uint *groups;  // A bake on first use may lower one, or leave a fast program out with 0.
    struct kiln_spares *spares; // For each kernel, under the context's spares_lock.
    atomic_bool *used_kernels;
    atomic_bool *used_signatures;
    atomic_bool *used_pipelines;
    struct kiln_weights *weights;
};

// context/faults.h describes these. The queue's arena_lock guards them.
struct kiln_faults {
    _Atomic(cl_mem) ring; // Null until a plan that reports faults needs it.
    uint64_t serial;
    size_t slot;
    struct kiln_report *open;
    bool is_used;               // A run has been queued that may write to the slot.
    struct kiln_report *closed; // The oldest of those that may have something to tell.
    struct kiln_report *last;
    size_t closed_count;
    // The ring's slots are read to this mapped buffer. NVIDIA's driver takes 60 us more for a read
    // to ordinary memory that does not block.
    cl_mem mirror;
    struct kiln_fault *mirrored;
};

struct kiln_queue {
    struct kiln_object object;
    kiln_context *context;
    kiln_queue *next; // By falling serial.
    uint64_t serial;
    cl_command_queue handle;
    pthread_mutex_t arena_lock; // Held from a plan's first launch to its last.
    cl_mem arena;               // For the temporaries of every plan that runs on the queue.
    uint64_t arena_bytes;
    uint64_t arena_serial;
    uint64_t unflushed; // Launches, under arena_lock.
    struct kiln_faults faults;
};

// Lets `kiln check` see each node's results before a later one overwrites them. It is called before
// each launch, and after the last. Only plans that are made while it is set list their results.
struct kiln_plan;
struct kiln_observer {
    kiln_status (*look)(void *user, const struct kiln_plan *plan, const kiln_queue *queue,
                        size_t queued);
    void *user;
};

struct kiln_context {
    struct kiln_object object;
    struct kiln_device device;
    cl_context handle;
    kiln_context_options options; // Its strings are the context's own copies.
    // They never move, so threads read them while one is added.
    struct kiln_loaded_bundle *bundles;
    atomic_size_t bundle_count;
    size_t bundle_capacity;
    pthread_mutex_t load_lock;
    pthread_mutex_t spares_lock;
    pthread_mutex_t queues_lock;
    pthread_mutex_t reports_lock; // For reports' faults, and those that tensors hold.
    struct kiln_launches launches;
    struct kiln_observer observer;
    kiln_queue *queues;
    kiln_queue *default_queue; // Holds no reference, or the two would keep each other alive.
};

void kiln_context_release(kiln_context *context);

// A null `adopted` makes a new OpenCL queue. The queue holds no reference to the context yet.
kiln_status kiln_queue_open(kiln_context *context, cl_command_queue adopted, kiln_queue **result);
kiln_status kiln_queue_close(kiln_queue *queue);

// Waits for the work on every queue.
void kiln_context_finish(kiln_context *context);

// With arena_lock held: makes the arena at least this large.
kiln_status kiln_queue_reserve(kiln_queue *queue, uint64_t bytes);

kiln_status kiln_buffer_allocate(const kiln_context *context, uint64_t bytes, cl_mem *buffer);

// A buffer over the caller's memory.
kiln_status kiln_buffer_wrap(const kiln_context *context, void *host, uint64_t bytes,
                             cl_mem *buffer);

// A buffer of pinned pages, mapped at `host`. Unless it `waits`, only the queue's later work may
// use them at once.
kiln_status kiln_buffer_pin(const kiln_context *context, cl_command_queue queue, cl_bool waits,
                            size_t bytes, cl_mem *buffer, void **host);

// Waits for the queue, and releases the buffer.
void kiln_buffer_unpin(cl_command_queue queue, cl_mem buffer, void *host);

// A number that nothing else has had. OpenCL may reuse a cl_mem's address.
uint64_t kiln_next_serial(void);

// Loads the bundle into the context, which has room for two more: its binaries, then its
// source if that may be baked. A failure adds none.
kiln_status kiln_loaded_open(kiln_context *context, kiln_bundle *bundle);
void kiln_loaded_close(struct kiln_loaded_bundle *loaded);

// Loads a program if this is its first use. The context keeps the reference, which is null if the
// program is left out.
kiln_status kiln_loaded_program(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                uint32_t program, cl_program *handle);

// Null if memory runs out.
struct kiln_weights *kiln_weights_new(const struct kiln_catalog *catalog);
void kiln_weights_free(struct kiln_weights *weights, const struct kiln_catalog *catalog);

// Loads a pipeline's constants if this is their first use. Gives a list by node, which the context
// keeps.
kiln_status kiln_loaded_weights(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                const struct kiln_pipeline_record *record,
                                const struct kiln_constant **constants);

// A kernel object of a loaded program, for the caller alone until it gives it back.
kiln_status kiln_loaded_take_kernel(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                    const struct kiln_kernel *record, cl_kernel *handle);
void kiln_loaded_return_kernel(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                               const struct kiln_kernel *record, cl_kernel handle);

#endif

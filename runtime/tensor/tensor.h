#ifndef KILN_TENSOR_TENSOR_H
#define KILN_TENSOR_TENSOR_H

#include "context/faults.h"
#include "shape/overlap.h"

// A buffer, shared by a tensor and its views.
struct kiln_memory {
    struct kiln_object object;
    cl_mem handle;
    uint64_t serial;
    uint64_t runner;         // The serial of the runner that owns it, or 0.
    kiln_access kernels_may; // An imported buffer may forbid them to read or to write.
    uint8_t *host;           // Imported host memory, or null.
    void (*release)(void *user);
    void *release_user;

    // Imports of the same bytes are different memories, so overlap is judged in the address space
    // behind them: the host's (null), or that of a buffer and its sub-buffers.
    const void *space;
    uint64_t address;

    atomic_uint read_maps;
    atomic_uint write_maps;

    // Of the run that last wrote here, if that or an earlier run could have met bad data.
    _Atomic(struct kiln_report *) report;
};

struct kiln_tensor {
    struct kiln_object object;
    kiln_context *context;
    struct kiln_geometry geometry;
    struct kiln_memory *memory; // Null until it is allocated or imported.
    int64_t start;              // The byte of the memory at which the storage starts.
    void *mapped;
    kiln_access mapped_for; // 0 if the tensor is not mapped.
};

// The byte of the memory at which the first element lies.
static inline int64_t kiln_tensor_origin(const kiln_tensor *tensor)
{
    return tensor->start + tensor->geometry.layout.offset * tensor->geometry.element_size;
}

void kiln_memory_release(struct kiln_memory *memory, kiln_context *context);

// Notes the report of the run that writes the tensor. Null says that there is none.
void kiln_tensor_set_report(const kiln_tensor *tensor, struct kiln_report *report);

// Checks that the tensor is live and has memory.
kiln_status kiln_tensor_check_memory(const kiln_tensor *tensor);

// Checks that the tensor is live and has memory that the queue may now access.
kiln_status kiln_tensor_check_usable(const kiln_tensor *tensor, const kiln_queue *queue,
                                     kiln_access access);

// Fails if the tensor came from bad data. It waits for a run that may yet report some.
kiln_status kiln_tensor_check_data(const kiln_tensor *tensor, kiln_queue *queue);

// Writes a dense tensor for later work on this queue only, so it need not wait for the copy's end.
kiln_status kiln_tensor_upload(const kiln_tensor *tensor, const kiln_queue *queue,
                               const void *elements);

// Whether two tensors with memory may share a byte of their elements.
bool kiln_tensors_overlap(const kiln_tensor *a, const kiln_tensor *b);

#endif

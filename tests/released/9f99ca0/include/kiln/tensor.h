// A tensor is a descriptor and, sooner or later, memory. Axes are outermost first, as in NumPy.
// Threads may share a tensor in ops; calls that give it memory or padding, map it or unmap it
// serve one thread at a time.
#ifndef KILN_TENSOR_H
#define KILN_TENSOR_H

#include <kiln/queue.h>
#include <kiln/type.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_MAX_RANK 8

typedef struct kiln_tensor kiln_tensor;

typedef struct kiln_desc {
    size_t size;
    kiln_type type;
    int32_t rank;
    int64_t shape[KILN_MAX_RANK];

    // Spare elements before and after each axis, for fill_border.
    int64_t pad_before[KILN_MAX_RANK];
    int64_t pad_after[KILN_MAX_RANK];

    // Quantised types only: the step is finite and positive, and the zero point is a valid code.
    float step;
    int32_t zero_point;

    // Unless `strided` is set, the layout is row-major over the padded shape and `strides` is
    // ignored. Strides count elements, and may be zero or negative.
    int64_t strided;
    int64_t strides[KILN_MAX_RANK];
} kiln_desc;

// A dense descriptor. `shape` may be null for rank 0.
static inline kiln_desc kiln_desc_make(kiln_type type, int32_t rank, const int64_t *shape)
{
    kiln_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.type = type;
    desc.rank = rank;
    for (int32_t axis = 0; axis < rank && axis < KILN_MAX_RANK; axis++) {
        desc.shape[axis] = shape ? shape[axis] : -1;
    }
    return desc;
}

// Where the elements lie in a tensor's storage: the bytes from its lowest address to its highest,
// padding included. Element (i, j, ...) is number offset + i * strides[0] + j * strides[1] + ...
typedef struct kiln_layout {
    int64_t strides[KILN_MAX_RANK];
    int64_t offset;
    uint64_t bytes;
} kiln_layout;

// Makes a tensor and allocates its memory, which is not cleared.
KILN_API kiln_status kiln_tensor_create(kiln_context *context, const kiln_desc *desc,
                                        kiln_tensor **tensor);

// Makes a tensor with no memory yet. Allocate or import it later.
KILN_API kiln_status kiln_tensor_declare(kiln_context *context, const kiln_desc *desc,
                                         kiln_tensor **tensor);

// Raises each side's padding to the given count, if that is larger. Each array has one entry for
// each axis. The tensor must have no memory yet, and must not be strided.
KILN_API kiln_status kiln_tensor_extend_padding(kiln_tensor *tensor, const int64_t *before,
                                                const int64_t *after);

KILN_API kiln_status kiln_tensor_allocate(kiln_tensor *tensor);

typedef enum kiln_import_kind {
    KILN_IMPORT_HOST = 1,  // `handle` points to host memory, aligned to the element's size.
    KILN_IMPORT_CL_MEM = 2 // `handle` is a cl_mem buffer of the same OpenCL context.
} kiln_import_kind;

typedef struct kiln_import {
    size_t size;
    kiln_import_kind kind;
    void *handle;
    uint64_t offset; // Bytes from the start of the memory to the tensor's storage.
    uint64_t bytes;  // Bytes that may be used from there on: the tensor's size, or more.

    // If not null, called once, when no tensor, view or queued work uses the memory any more.
    // It is not called if the import fails.
    void (*release)(void *user);
    void *user;
} kiln_import;

static inline kiln_import kiln_import_make(kiln_import_kind kind, void *handle, uint64_t bytes)
{
    kiln_import memory;
    memset(&memory, 0, sizeof memory);
    memory.size = sizeof memory;
    memory.kind = kind;
    memory.handle = handle;
    memory.bytes = bytes;
    return memory;
}

// Gives the caller's memory, with its present contents, to a tensor that has none. From then on
// touch host memory only between map and unmap; map returns that same memory. Destroying the last
// tensor that uses it waits for all of the context's queues, so it is safe to free afterwards.
KILN_API kiln_status kiln_tensor_import(kiln_tensor *tensor, const kiln_import *memory);

// Imports other memory into a tensor, such as the next of a camera's ring of buffers. Plans keep
// working. Work that is already queued, and views that were made earlier, keep the old memory.
// If the old memory is host memory or has a release function, and no other tensor uses it, the call
// waits for the queues, so you may reuse it on return. Before you reuse any other cl_mem, wait for
// an event. A failure leaves the tensor as it was.
KILN_API kiln_status kiln_tensor_reimport(kiln_tensor *tensor, const kiln_import *memory);

// Makes a tensor over part of `parent`'s storage. The view's first element lies `offset` elements
// of the view's type after the parent's first. The parent must have memory.
KILN_API kiln_status kiln_tensor_view(kiln_tensor *parent, const kiln_desc *desc, int64_t offset,
                                      kiln_tensor **view);

// A view of `count` indices along one axis: start, start + step, and so on. A negative step
// mirrors the axis. A negative axis or start counts from the end.
KILN_API kiln_status kiln_tensor_slice(kiln_tensor *parent, int32_t axis, int64_t start,
                                       int64_t count, int64_t step, kiln_tensor **view);

// A view whose axis k is the parent's axis order[k].
KILN_API kiln_status kiln_tensor_transpose(kiln_tensor *parent, const int32_t *order,
                                           kiln_tensor **view);

// A view of the same elements, in row-major order, under another shape. One extent may be -1, for
// whatever is left. If only a copy could have that shape, it fails with KILN_UNSUPPORTED.
KILN_API kiln_status kiln_tensor_reshape(kiln_tensor *parent, int32_t rank, const int64_t *shape,
                                         kiln_tensor **view);

// A view that repeats the parent along new leading axes, and along its axes of extent 1. Ops refuse
// to write a tensor whose elements repeat.
KILN_API kiln_status kiln_tensor_broadcast(kiln_tensor *parent, int32_t rank, const int64_t *shape,
                                           kiln_tensor **view);

// A view of the windows of `size` elements that start every `step` along an axis. That axis then
// counts the windows, and a new last axis runs through each. Ops refuse to write windows that
// overlap.
KILN_API kiln_status kiln_tensor_windows(kiln_tensor *parent, int32_t axis, int64_t size,
                                         int64_t step, kiln_tensor **view);

KILN_API kiln_status kiln_tensor_destroy(kiln_tensor *tensor);

// The descriptor as it was given, with any extended padding.
KILN_API kiln_status kiln_tensor_get_desc(const kiln_tensor *tensor, kiln_desc *desc,
                                          size_t desc_size);

KILN_API kiln_status kiln_tensor_get_layout(const kiln_tensor *tensor, kiln_layout *layout,
                                            size_t layout_size);

// The bytes of the tensor's storage, whether it has memory or not.
KILN_API kiln_status kiln_tensor_get_size(const kiln_tensor *tensor, uint64_t *bytes);

typedef enum kiln_access { KILN_READ = 1, KILN_WRITE = 2, KILN_READ_WRITE = 3 } kiln_access;

// Makes the tensor's storage visible to the host, after the work on `queue`. The pointer is valid
// until kiln_tensor_unmap. Until then nothing else may write the memory that the tensor shares with
// its parent and views. If `access` includes writing, nothing else may read or map it either. Bytes
// that the host does not write keep their values.
KILN_API kiln_status kiln_tensor_map(kiln_tensor *tensor, kiln_queue *queue, kiln_access access,
                                     void **storage);

KILN_API kiln_status kiln_tensor_unmap(kiln_tensor *tensor, kiln_queue *queue);

// Copy the elements, without padding, from or to a dense row-major array of exactly `bytes`.
// Both come after the work on `queue`, and return when the copy is done. They map a tensor that is
// not dense, so two threads must not call them at once on views whose storage interleaves.
KILN_API kiln_status kiln_tensor_write(kiln_tensor *tensor, kiln_queue *queue, const void *elements,
                                       size_t bytes);
KILN_API kiln_status kiln_tensor_read(const kiln_tensor *tensor, kiln_queue *queue, void *elements,
                                      size_t bytes);

#ifdef __cplusplus
}
#endif

#endif

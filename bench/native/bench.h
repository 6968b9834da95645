// The benchmark's C side, which bench/native.py loads. It holds one session for the process.
// A call that fails returns false or null, and bench_error gives the cause.
#ifndef BENCH_H
#define BENCH_H

#include <kiln/opencl.h>
#include <stdbool.h>

typedef struct bench_session {
    kiln_context *context;
    kiln_queue *queue;
    cl_context driver_context;
    cl_device_id driver_device;
    cl_command_queue driver_queue;
} bench_session;

extern bench_session session;

const char *bench_error(void);

// These note the cause of a failure, and say whether the call succeeded.
bool check_kiln(kiln_status status);
bool check_cl(cl_int status, const char *call);

// Takes the filters of kiln_context_options. With no bundle it only opens the device.
bool bench_open(const char *bundle_path, kiln_device_kind kind, int32_t index, const char *name);

// Gives the open device a bundle. Tensors made before this belong to the old context.
bool bench_load(const char *bundle_path);

bool bench_device(kiln_device_info *info, size_t info_size);

// A new tensor or, given a parent, a view of it. `padding` applies to both sides of each axis.
kiln_tensor *bench_tensor(const char *type, int32_t rank, const int64_t *shape,
                          const int64_t *padding, kiln_tensor *parent, int64_t offset);
bool bench_tensor_destroy(kiln_tensor *tensor);
bool bench_write(kiln_tensor *tensor, const void *elements, size_t bytes);

// These two cover the whole storage, padding included. Poison is all ones: NaN, -1 or 255.
bool bench_poison(kiln_tensor *tensor);
bool bench_read(kiln_tensor *tensor, void *storage, size_t bytes);

// A task is work that can be queued again and again. Its tensors must outlive it.
typedef struct bench_task bench_task;

// A Kiln plan. A product is divided by `divisor`, half up. `border` is null or has
// KILN_MAX_RANK widths, and `value` is for a constant one.
bench_task *bench_plan(const char *name, const int32_t *axes, size_t axis_count, int32_t divisor,
                       const int64_t *border, kiln_border_mode mode, int64_t value,
                       kiln_tensor *const *inputs, size_t input_count, kiln_tensor *output);
bool bench_plan_info(const bench_task *task, kiln_plan_info *info, size_t info_size);

// A kernel compiled from source as its own program, with no arguments set.
bench_task *bench_compile(const char *source, const char *options, const char *name);

// Gives a compiled kernel its grid and arguments: first the tensors' buffers, then zero for the
// rest, which must be ulong.
bool bench_bind(bench_task *task, kiln_tensor *const *tensors, size_t count, size_t items,
                size_t group);

// The driver's own copy between two tensors' buffers.
bench_task *bench_driver_copy(kiln_tensor *source, kiln_tensor *target, size_t bytes);

// Queues the task `runs` times between two waits, or with a wait after each. `seconds` receives
// the time until the last call returned, then the time until the work was done.
bool bench_time(const bench_task *task, int32_t runs, bool wait_each, double seconds[2]);

bool bench_task_destroy(bench_task *task);

#endif

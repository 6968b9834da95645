// A runner runs one pipeline, such as an imported model, at any shape. It takes inputs by name,
// makes the outputs, holds the pipeline's state, and keeps the plans of recent shapes. It serves
// one thread at a time. The runners of one context share the weights.
#ifndef KILN_RUNNER_H
#define KILN_RUNNER_H

#include <kiln/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_runner kiln_runner;

typedef struct kiln_runner_options {
    size_t size;
    kiln_queue *queue; // It must outlive the runner. Null means the context's default queue.
    // Past it, the least recently used plan goes. 0 means 64, or 4 if the pipeline has a cache, and
    // neither loops nor reads sizes.
    size_t max_plans;
    int64_t capacity;       // The positions that each cache has room for. 0 means 2,048.
    uint32_t ignores_state; // Every input is then a plain one, as it is for a plan.
    int64_t piece; // A causal pipeline takes a prompt this many positions at a time. 0 means 512.
    int64_t max_trips; // A run fails if its loops take more in all. 0 means 10,000,000.
} kiln_runner_options;

static inline kiln_runner_options kiln_runner_options_make(void)
{
    kiln_runner_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    return options;
}

// A null `pipeline` means the only one of the context's bundles. `options` may be null.
KILN_API kiln_status kiln_runner_create(kiln_context *context, const char *pipeline,
                                        const kiln_runner_options *options, kiln_runner **runner);

KILN_API kiln_status kiln_runner_destroy(kiln_runner *runner);

// One input of a run. Make it with one of the two functions below. This struct will not grow.
typedef struct kiln_input {
    const char *name;
    kiln_tensor *tensor;
    const kiln_desc *desc;
    const void *elements;
} kiln_input;

// The elements are dense and in row-major order. A run has copied them when it returns.
static inline kiln_input kiln_input_host(const char *name, const kiln_desc *desc,
                                         const void *elements)
{
    kiln_input input = {name, NULL, desc, elements};
    return input;
}

static inline kiln_input kiln_input_tensor(const char *name, kiln_tensor *tensor)
{
    kiln_input input = {name, tensor, NULL, NULL};
    return input;
}

// Queues a run on the pipeline's inputs, in any order. It ends the last run's outputs, even if it
// fails. A run that fails leaves the state as it was, and so does one that meets bad data. A state
// that is given as an input takes the place of the runner's. It waits wherever the pipeline reads
// a size from the device.
KILN_API kiln_status kiln_runner_run(kiln_runner *runner, const kiln_input *inputs,
                                     size_t input_count);

// The same, for a pipeline that has sizes or parameters. They hold for this run only.
KILN_API kiln_status kiln_runner_run_with(kiln_runner *runner, const kiln_input *inputs,
                                          size_t input_count, const kiln_attr *sizes,
                                          size_t size_count, const kiln_param *params,
                                          size_t param_count);

// An output of the last run, on the device. The runner owns it, so do not destroy it. A null name
// means the first output that is no state.
KILN_API kiln_status kiln_runner_get_tensor(kiln_runner *runner, const char *name,
                                            kiln_tensor **tensor);

typedef struct kiln_output {
    kiln_type type;
    int32_t rank;
    int64_t shape[KILN_MAX_RANK];
    size_t count;
    const void *elements; // Dense, in row-major order. They last until the runner's next run.
} kiln_output;

// Waits for the last run, and copies one of its outputs to host memory that the runner owns.
KILN_API kiln_status kiln_runner_read(kiln_runner *runner, const char *name, kiln_output *output,
                                      size_t output_size);

// Repeats the last run, and times each launch. The tensors that it was given must still exist.
KILN_API kiln_status kiln_runner_trace(kiln_runner *runner, kiln_trace **trace);

// The positions in the first cache, or 0 if there is none.
KILN_API kiln_status kiln_runner_get_length(kiln_runner *runner, int64_t *length);

// Empties the caches, makes recurrent states zero, and forgets kept inputs. The next run may have
// another batch.
KILN_API kiln_status kiln_runner_reset(kiln_runner *runner);

// The four calls below wait for the runs that may yet report bad data. If one does, the call fails
// with KILN_BAD_DATA and does no more. A state goes by the name of its input.

// Keeps the first `length` positions of each cache. A recurrent state cannot be rewound.
KILN_API kiln_status kiln_runner_rewind(kiln_runner *runner, int64_t length);

// A view that the runner owns. It lasts until the state changes. Before the first run, a free
// extent is 0.
KILN_API kiln_status kiln_runner_get_state(kiln_runner *runner, const char *name,
                                           kiln_tensor **tensor);

KILN_API kiln_status kiln_runner_read_state(kiln_runner *runner, const char *name,
                                            kiln_output *output, size_t output_size);

// Copies all of the values, or none. An empty one resets that state.
KILN_API kiln_status kiln_runner_write_state(kiln_runner *runner, const kiln_input *values,
                                             size_t count);

// The strings that the calls below give live as long as the runner. If merged bundles gave the
// pipeline a form for each of several types, they describe the first.

typedef struct kiln_runner_info {
    const char *pipeline;
    size_t input_count;
    size_t output_count;
    size_t metadata_count;
    size_t plan_count; // Those that it keeps now.
    int64_t capacity;  // 0 if it has no cache.
} kiln_runner_info;

KILN_API kiln_status kiln_runner_get_info(const kiln_runner *runner, kiln_runner_info *info,
                                          size_t info_size);

// A run may leave out any but a plain input. Bundles store these numbers.
typedef enum kiln_input_kind {
    KILN_INPUT_PLAIN = 0,
    KILN_INPUT_MASK = 1,      // 1 for each position so far, but 0 where the last one given had 0.
    KILN_INPUT_POSITIONS = 2, // For each new position, the count of those before it in the mask.
    KILN_INPUT_KEPT = 3,      // State that only the caller changes.
    KILN_INPUT_RECURRENT = 4, // State that an output replaces.
    KILN_INPUT_CACHE = 5      // State that each run appends to, in place.
} kiln_input_kind;

typedef struct kiln_input_info {
    const char *name; // For an imported model, ONNX's.
    kiln_type type;
    int32_t rank;
    int64_t shape[KILN_MAX_RANK];          // -1 for a free extent.
    const char *axis_names[KILN_MAX_RANK]; // Empty for a fixed extent.
    uint32_t has_leading_axes;             // Any number of axes may come before those.
    kiln_input_kind kind;
} kiln_input_info;

KILN_API kiln_status kiln_runner_get_input(const kiln_runner *runner, size_t index,
                                           kiln_input_info *info, size_t info_size);

// An output's shape follows from each run's inputs.
typedef struct kiln_output_info {
    const char *name;
    kiln_type type;
    uint32_t is_state; // The runner holds it as an input's next value.
} kiln_output_info;

KILN_API kiln_status kiln_runner_get_output(const kiln_runner *runner, size_t index,
                                            kiln_output_info *info, size_t info_size);

// The pipeline's metadata, in the order of its keys.
KILN_API kiln_status kiln_runner_get_metadata(const kiln_runner *runner, size_t index,
                                              const char **key, const char **value);

// `value` is null if there is no such key.
KILN_API kiln_status kiln_runner_find_metadata(const kiln_runner *runner, const char *key,
                                               const char **value);

#ifdef __cplusplus
}
#endif

#endif

#ifndef KILN_RUNNER_RUNNER_H
#define KILN_RUNNER_RUNNER_H

#include "plan/cache.h"

#include <kiln/runner.h>

// The memory that a runner keeps for one input or output. It grows to the largest run's needs.
struct kiln_port_memory {
    kiln_tensor *storage; // Of bytes.
    kiln_tensor *view;    // What the last run saw.
    void *host;           // Where an output is read to, or a default is made.
    uint64_t host_bytes;
    void *staged; // A small input's elements, until `upload` has taken them.
    cl_event upload;
};

struct kiln_state_value {
    kiln_tensor **slot; // Null if it has no value yet.
    kiln_desc desc;
};

enum { KILN_STATE_SLOTS = 4 };

#define KILN_NO_GROWTH UINT64_MAX

// A state lies in one of several slots, so that a run which fails has overwritten nothing. A slot
// gets memory only when it is needed. A cache or a kept input seldom needs a second.
struct kiln_state {
    const struct kiln_port *port;
    size_t input;
    kiln_tensor *slots[KILN_STATE_SLOTS];
    struct kiln_state_value held;
    struct kiln_state_value safe;  // From before the runs that may yet report bad data.
    struct kiln_state_value old;   // What the run under way reads,
    struct kiln_state_value next;  // and what it writes.
    struct kiln_port_memory shown; // To the caller.
};

// The positions that a mask hid, for each row of the batch.
struct kiln_padding {
    bool *flags; // Null if no mask was given.
    int64_t rows;
    int64_t stride;
    int64_t length;
};

// One input or output.
struct kiln_runner_port {
    struct kiln_port_memory memory;
    struct kiln_port_memory piece; // Of a run that is cut: an input's view, or an output's memory.
    struct kiln_state *state;      // That which it reads or replaces, or null.

    // An input, during a run.
    const kiln_input *given;
    kiln_input made; // If it has a default, and was left out.
    struct kiln_geometry geometry;
};

struct kiln_runner {
    struct kiln_object object;
    kiln_context *context;
    kiln_queue *queue;
    uint64_t serial; // It marks the runner's own memory.
    const struct kiln_loaded_bundle *loaded;
    struct kiln_pipeline pipeline;
    kiln_plan_cache *plans;
    bool has_outputs;     // The last run was queued.
    kiln_plan *last_plan; // Null unless that run can be repeated.
    struct kiln_draws draws;

    struct kiln_segments *segments; // Null if one plan runs the pipeline.
    int64_t max_trips;
    int64_t trips;     // Of the run under way,
    kiln_trace *trace; // and its trace, if it is being traced.

    // Each of these has the inputs', in the pipeline's order, and then the outputs'.
    struct kiln_runner_port *ports;
    kiln_tensor **tensors;
    const kiln_desc **descs;

    bool ignores_state;
    int64_t capacity;
    uint32_t cache_flags;
    uint64_t growth; // The row of sizes that counts a run's new positions, if anything needs it.
    int64_t piece;
    struct kiln_state *states;
    size_t state_count;
    struct kiln_report *unconfirmed;  // Of the runs since the states' safe values, or null.
    struct kiln_padding held_padding; // These follow the states' values, and may share their flags.
    struct kiln_padding safe_padding;
    struct kiln_padding run_padding;
    struct kiln_padding sent_padding; // That of the mask on the device. It owns no flags.
};

// The new positions of a run, or of one piece of it.
struct kiln_step {
    int64_t start;
    int64_t count;
};

static inline bool kiln_runner_takes_any_length(const kiln_runner *runner)
{
    return runner->cache_flags & KILN_TAKES_ANY_LENGTH;
}

static inline size_t kiln_runner_input_count(const kiln_runner *runner)
{
    return runner->pipeline.port_count[KILN_PORT_INPUT];
}

static inline size_t kiln_runner_output_count(const kiln_runner *runner)
{
    return runner->pipeline.port_count[KILN_PORT_OUTPUT];
}

static inline const struct kiln_port *kiln_runner_input(const kiln_runner *runner, size_t number)
{
    return &runner->pipeline.ports[KILN_PORT_INPUT][number];
}

static inline kiln_input_kind kiln_runner_input_kind(const kiln_runner *runner, size_t number)
{
    return runner->ignores_state ? KILN_INPUT_PLAIN
                                 : (kiln_input_kind)kiln_runner_input(runner, number)->input_kind;
}

#define KILN_EACH_STATE(state, runner)                                                             \
    for (struct kiln_state * (state) = (runner)->states;                                           \
         (state) < (runner)->states + (runner)->state_count; (state)++)

static inline bool kiln_is_cache(const struct kiln_state *state)
{
    return state->port->input_kind == KILN_INPUT_CACHE;
}

// describe.c

// The number of the input or output that has this name. It is likely to be `guess`.
kiln_status kiln_runner_find_port(const kiln_runner *runner, enum kiln_port_role role,
                                  const char *name, size_t guess, size_t *number);

// runner.c

// The pipeline that kiln_runner_create would take. `*loaded` starts as null.
kiln_status kiln_runner_find_pipeline(const kiln_context *context, const char *name,
                                      const struct kiln_loaded_bundle **loaded,
                                      const struct kiln_pipeline_record **record);

// As kiln_runner_create, for any pipeline of a loaded bundle.
kiln_status kiln_runner_open(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                             const struct kiln_pipeline_record *record,
                             const kiln_runner_options *options, kiln_runner **runner);

// inputs.c

// Checks an input, and gives the runner its descriptor.
kiln_status kiln_runner_take_input(kiln_runner *runner, const kiln_input *input, size_t number);

// The same for a run's inputs. Those that it lacks are left null, if they may be.
kiln_status kiln_runner_take_inputs(kiln_runner *runner, const kiln_input *inputs, size_t count);

// The tensor of an input that was taken. Host elements are uploaded to the port's memory.
kiln_status kiln_runner_place_input(kiln_runner *runner, size_t number, kiln_tensor **tensor);

// What the run's plain inputs make a size that is a number or a name. Negative if they do not say.
int64_t kiln_runner_extent(const kiln_runner *runner, uint64_t size);

// Puts the pipeline and the input before the last error.
kiln_status kiln_runner_blame(const kiln_runner *runner, size_t input, kiln_status status);

// memory.c

void kiln_tensor_drop(kiln_tensor **tensor);
void kiln_port_memory_free(struct kiln_port_memory *memory);

// Makes the storage hold that many bytes. If it must grow, it loses its contents.
kiln_status kiln_fit_storage(const kiln_runner *runner, kiln_tensor **storage, uint64_t bytes);

// Makes `*view` the start of the storage, unless it is that already.
kiln_status kiln_fit_view(kiln_tensor *storage, const kiln_desc *desc, kiln_tensor **view);

// Both, for the port's own storage.
kiln_status kiln_fit_port(const kiln_runner *runner, struct kiln_port_memory *memory,
                          const struct kiln_geometry *geometry);

kiln_status kiln_fit_host(const kiln_runner *runner, struct kiln_port_memory *memory,
                          uint64_t bytes);

// Copies the elements to the port's view. It waits only for large ones.
kiln_status kiln_upload_to_port(const kiln_runner *runner, struct kiln_port_memory *memory,
                                const void *elements);

// Waits, and copies the tensor to the port's host memory.
kiln_status kiln_read_to_host(const kiln_runner *runner, const kiln_tensor *tensor,
                              struct kiln_port_memory *memory);

// The same for the port's view, as a caller gets it.
kiln_status kiln_give_output(const kiln_runner *runner, struct kiln_port_memory *memory,
                             kiln_output *output, size_t output_size);

// state.c

kiln_status kiln_states_create(kiln_runner *runner);
void kiln_states_free(kiln_runner *runner);

// Gives each state the value that the run will read, as the tensor of its input.
kiln_status kiln_states_begin(kiln_runner *runner);

// The positions that the caches have as the run begins.
int64_t kiln_states_start(const kiln_runner *runner);

// Gives the state the memory for its new value.
kiln_status kiln_state_place_output(kiln_runner *runner, struct kiln_state *state,
                                    const struct kiln_geometry *geometry, kiln_tensor **view);

// Sets one of the runner's paddings, and frees the flags that none has any more.
void kiln_set_padding(kiln_runner *runner, struct kiln_padding *padding, struct kiln_padding value);

// After the run was queued.
kiln_status kiln_states_commit(kiln_runner *runner);

// lengths.c

// For a pipeline that takes any length: checks that the caches have room for the run's new
// positions, and gives them their next values.
kiln_status kiln_caches_grow(kiln_runner *runner, int64_t count);

// Then shows them as though this many positions would fill their capacity.
kiln_status kiln_caches_show_full(kiln_runner *runner, int64_t count);

// Gives a plan that serves any length the true ones of a step.
kiln_status kiln_caches_set_lengths(kiln_runner *runner, kiln_plan *plan, struct kiln_step step);

// defaults.c

// Takes the padding from the mask, if the run has one, once its states have begun.
kiln_status kiln_defaults_read(kiln_runner *runner, struct kiln_step step);

// Whether some row's new positions have padding after one that is not.
bool kiln_is_padded_behind(const kiln_runner *runner, struct kiln_step step);

// Makes the masks and positions that the run lacks.
kiln_status kiln_defaults_make(kiln_runner *runner, struct kiln_step step);

// run.c

// Plans and queues one step, whose inputs are given or made. A piece has its outputs apart.
kiln_status kiln_runner_step(kiln_runner *runner, const kiln_op *op, struct kiln_step step,
                             bool is_piece);

// pieces.c

bool kiln_runner_takes_pieces(const kiln_runner *runner, struct kiln_step whole);
kiln_status kiln_runner_step_in_pieces(kiln_runner *runner, const kiln_op *op,
                                       struct kiln_step whole);

#endif

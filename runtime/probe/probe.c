#include "probe/probe.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "shape/type.h"

#include <stdlib.h>

// A loop that meets made-up data, or a wrong kernel, may never end.
enum { MOST_TRIPS = 2048 };

// Floats take one of 65,537 values, which every host computes alike.
static double element_at(const struct kiln_probe_record *row, uint64_t at)
{
    const uint64_t random = kiln_checksum((const uint64_t[]){row->seed, at}, 2 * sizeof at);
    const double range = row->most.value - row->least.value;
    return row->least.value + (kiln_type_is_float((kiln_type)row->type)
                                   ? range * (double)(random % 65537) / 65536
                                   : (double)(random % ((uint64_t)range + 1)));
}

kiln_desc kiln_probe_input(const struct kiln_probe_record *row)
{
    kiln_desc desc =
        kiln_desc_make((kiln_type)row->type, (int32_t)row->rank, (const int64_t *)row->shape);
    desc.step = kiln_type_is_quantised(desc.type) ? 0.125F : desc.step;
    return desc;
}

static kiln_scalar scalar_of(const struct kiln_probe_record *row)
{
    const double real = row->least.value;
    return (double)(int64_t)real == real ? kiln_int((int64_t)real) : kiln_real(real);
}

kiln_attr kiln_probe_size(const struct kiln_probe_record *row)
{
    return *row->word ? kiln_attr_word(row->name, row->word)
                      : kiln_attr_number(row->name, scalar_of(row));
}

static kiln_status describe_input(const struct kiln_probe_step *step,
                                  const struct kiln_probe_record *row, kiln_desc *desc)
{
    const kiln_runner *runner = step->runner;
    size_t number = 0;
    KILN_TRY(kiln_runner_find_port(runner, KILN_PORT_INPUT, row->name, step->input_count, &number));
    const struct kiln_port *port = kiln_runner_input(runner, number);
    *desc = kiln_probe_input(row);
    for (uint32_t back = 1; step->number > 0 && back <= kiln_min(port->item_count, row->rank);
         back++) {
        if (kiln_port_axis(&runner->pipeline, port, port->item_count - back) == runner->growth) {
            desc->shape[row->rank - back] = 1;
        }
    }
    return KILN_OK;
}

static kiln_status add_input(struct kiln_probe_step *step, const struct kiln_probe_record *row)
{
    kiln_desc *desc = &step->descs[step->input_count];
    struct kiln_geometry geometry;
    KILN_TRY(describe_input(step, row, desc));
    KILN_TRY(kiln_geometry_from(desc, &geometry));
    if (geometry.layout.bytes > step->runner->context->device.info.max_tensor_bytes) {
        return KILN_FAIL(KILN_OUT_OF_MEMORY, "%s, as %s, is too large for the device", row->name,
                         KILN_SHAPE(*desc));
    }
    const int size = (int)geometry.element_size;
    uint8_t *elements = malloc((size_t)geometry.layout.bytes + 1);
    if (!elements) {
        return KILN_NO_MEMORY();
    }
    step->inputs[step->input_count++] = kiln_input_host(row->name, desc, elements);
    for (int64_t at = 0; at < geometry.count; at++) {
        uint64_t bits = 0;
        KILN_TRY(kiln_scalar_bits(kiln_real(element_at(row, (uint64_t)at)), desc->type, row->name,
                                  &bits));
        kiln_store_le(elements + at * size, size, bits);
    }
    return KILN_OK;
}

static kiln_status add_row(struct kiln_probe_step *step, const struct kiln_probe_record *row)
{
    switch (row->role) {
    case KILN_PORT_INPUT:
        return add_input(step, row);
    case KILN_PORT_PARAM:
        step->params[step->param_count++] = (kiln_param){row->name, scalar_of(row)};
        return KILN_OK;
    default:
        step->sizes[step->size_count++] = kiln_probe_size(row);
        return KILN_OK;
    }
}

kiln_status kiln_probe_step_run(const struct kiln_probe_step *step)
{
    KILN_TRY(kiln_runner_run_with(step->runner, step->inputs, step->input_count, step->sizes,
                                  step->size_count, step->params, step->param_count));
    return kiln_queue_finish(step->runner->queue);
}

static kiln_status take_step(kiln_runner *runner, const struct kiln_probe *probe, uint32_t number,
                             struct kiln_probe_reader reader)
{
    const size_t room = probe->row_count + 1;
    struct kiln_probe_step step = {.runner = runner,
                                   .number = number,
                                   .inputs = calloc(room, sizeof *step.inputs),
                                   .descs = calloc(room, sizeof *step.descs),
                                   .sizes = calloc(room, sizeof *step.sizes),
                                   .params = calloc(room, sizeof *step.params)};
    kiln_status status =
        step.inputs && step.descs && step.sizes && step.params ? KILN_OK : KILN_NO_MEMORY();
    for (size_t at = 0; status == KILN_OK && at < probe->row_count; at++) {
        status = add_row(&step, &probe->rows[at]);
    }
    status = status == KILN_OK ? kiln_probe_step_run(&step) : status;
    status = status == KILN_OK && reader.read ? reader.read(reader.user, &step) : status;
    for (size_t at = 0; at < step.input_count; at++) {
        free((void *)step.inputs[at].elements);
    }
    free(step.inputs);
    free(step.descs);
    free(step.sizes);
    free(step.params);
    return status;
}

kiln_status kiln_probe_run(kiln_context *context, const struct kiln_probe *probe,
                           struct kiln_probe_reader reader)
{
    kiln_runner_options options = kiln_runner_options_make();
    options.max_trips = MOST_TRIPS;
    KILN_TRY(kiln_queue_create(context, &options.queue));
    kiln_runner *runner = NULL;
    kiln_status status =
        kiln_runner_open(context, probe->loaded, probe->pipeline, &options, &runner);
    for (uint32_t step = 0; status == KILN_OK && step <= (runner->state_count > 0); step++) {
        status = take_step(runner, probe, step, reader);
    }
    if (runner) {
        kiln_runner_destroy(runner);
    }
    kiln_queue_destroy(options.queue);
    return status;
}

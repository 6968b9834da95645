// Plans and traces.
#include "op.h"

#include <time.h>

static PyObject *infer_outputs(const void *where, bool is_bundle, const struct op *op,
                               const struct descs *inputs, size_t count)
{
    kiln_desc *outputs = PyMem_Calloc(count + 1, sizeof *outputs);
    if (!outputs) {
        return PyErr_NoMemory();
    }
    const kiln_status status =
        is_bundle ? kiln_op_infer_multi(where, &op->op, inputs->pointers, inputs->count, outputs,
                                        count, sizeof *outputs)
                  : kiln_context_infer_multi(where, &op->op, inputs->pointers, inputs->count,
                                             outputs, count, sizeof *outputs);
    PyObject *list = check(status) ? PyList_New(0) : NULL;
    for (size_t at = 0; list && at < count; at++) {
        list = append(list, from_desc(&outputs[at]));
    }
    PyMem_Free(outputs);
    return list;
}

DEFINE(infer)
{
    void *where = NULL;
    int is_bundle = 0;
    struct op op;
    struct descs inputs = {0};
    unsigned short count = 0;
    PyObject *list = PyArg_ParseTuple(arguments, "O&pO&O&H", to_handle, &where, &is_bundle, to_op,
                                      &op, to_descs, &inputs, &count)
                         ? infer_outputs(where, is_bundle, &op, &inputs, count)
                         : NULL;
    PyMem_Free(inputs.items);
    return list;
}

DEFINE(plan_create)
{
    kiln_context *context = NULL;
    struct op op;
    struct descs inputs = {0};
    struct descs outputs = {0};
    PyObject *result = NULL;
    if (PyArg_ParseTuple(arguments, "O&O&O&O&", to_handle, &context, to_op, &op, to_descs, &inputs,
                         to_descs, &outputs)) {
        kiln_plan *plan = NULL;
        kiln_status status;
        WITHOUT_GIL(status, kiln_plan_create_multi(context, &op.op, inputs.pointers, inputs.count,
                                                   outputs.pointers, outputs.count, &plan));
        result = own(status, plan, PLAN);
    }
    PyMem_Free(inputs.items);
    PyMem_Free(outputs.items);
    return result;
}

DEFINE(plan_set_param)
{
    kiln_plan *plan = NULL;
    const char *name = NULL;
    kiln_scalar value;
    return PyArg_ParseTuple(arguments, "O&sO&", to_handle, &plan, &name, to_scalar, &value)
               ? nothing(kiln_plan_set_param(plan, name, value))
               : NULL;
}

DEFINE(plan_info)
{
    kiln_plan *plan = NULL;
    kiln_plan_info info;
    return PyArg_ParseTuple(arguments, "O&", to_handle, &plan) &&
                   check(kiln_plan_get_info(plan, &info, sizeof info))
               ? Py_BuildValue("NNNKK", from_text(info.kernel), from_text(info.strategy),
                               from_text(info.finish_kernel), (unsigned long long)info.launches,
                               (unsigned long long)info.scratch_bytes)
               : NULL;
}

struct run {
    kiln_plan *plan;
    kiln_queue *queue;
    struct handles inputs;
    struct handles outputs;
    int count;
    int waits_for_each;
};

static bool read_run(PyObject *arguments, struct run *run)
{
    run->count = 1;
    run->waits_for_each = 0;
    return PyArg_ParseTuple(arguments, "O&O&O&O&|ip", to_handle, &run->plan, to_handle, &run->queue,
                            to_handles, &run->inputs, to_handles, &run->outputs, &run->count,
                            &run->waits_for_each);
}

static kiln_status enqueue(const struct run *run)
{
    return kiln_plan_run_multi(run->plan, run->queue, (kiln_tensor **)run->inputs.items,
                               run->inputs.count, (kiln_tensor **)run->outputs.items,
                               run->outputs.count);
}

DEFINE(plan_run)
{
    struct run run;
    kiln_status status;
    if (!read_run(arguments, &run)) {
        return NULL;
    }
    WITHOUT_GIL(status, enqueue(&run));
    return nothing(status);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static kiln_status time_runs(const struct run *run, double *returned, double *done)
{
    kiln_status status = kiln_queue_finish(run->queue);
    const double start = now();
    for (int at = 0; status == KILN_OK && at < run->count; at++) {
        status = enqueue(run);
        status = status == KILN_OK && run->waits_for_each ? kiln_queue_finish(run->queue) : status;
    }
    *returned = now() - start;
    status = status == KILN_OK ? kiln_queue_finish(run->queue) : status;
    *done = now() - start;
    return status;
}

DEFINE(plan_time)
{
    struct run run;
    double returned = 0;
    double done = 0;
    kiln_status status;
    if (!read_run(arguments, &run)) {
        return NULL;
    }
    WITHOUT_GIL(status, time_runs(&run, &returned, &done));
    return check(status) ? Py_BuildValue("dd", returned, done) : NULL;
}

DEFINE(plan_trace)
{
    struct run run;
    kiln_trace *trace = NULL;
    kiln_status status;
    if (!read_run(arguments, &run)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_plan_trace(run.plan, run.queue, (kiln_tensor **)run.inputs.items,
                                        run.inputs.count, (kiln_tensor **)run.outputs.items,
                                        run.outputs.count, &trace));
    return own(status, trace, TRACE);
}

DEFINE(trace_launches)
{
    kiln_trace *trace = NULL;
    size_t count = 0;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &trace) ||
        !check(kiln_trace_get_count(trace, &count))) {
        return NULL;
    }
    PyObject *list = PyList_New(0);
    for (size_t at = 0; list && at < count; at++) {
        kiln_launch_info info;
        list = append(list,
                      check(kiln_trace_get_launch(trace, at, &info, sizeof info))
                          ? Py_BuildValue("NNNNNddKd", from_text(info.node), from_text(info.origin),
                                          from_text(info.kernel), from_text(info.strategy),
                                          from_text(info.reason), info.start, info.seconds,
                                          (unsigned long long)info.bytes, info.flops)
                          : NULL);
    }
    return list;
}

static kiln_status write_table(const void *trace, char *text, size_t capacity, size_t *length)
{
    return kiln_trace_get_text(trace, KILN_TRACE_TABLE, text, capacity, length);
}

static kiln_status write_chrome(const void *trace, char *text, size_t capacity, size_t *length)
{
    return kiln_trace_get_text(trace, KILN_TRACE_CHROME, text, capacity, length);
}

DEFINE(trace_text)
{
    kiln_trace *trace = NULL;
    int is_chrome = 0;
    return PyArg_ParseTuple(arguments, "O&p", to_handle, &trace, &is_chrome)
               ? from_writer(is_chrome ? write_chrome : write_table, trace)
               : NULL;
}

PyMethodDef plan_functions[] = {
    FUNCTION(infer),          FUNCTION(plan_create),
    FUNCTION(plan_set_param), FUNCTION(plan_info),
    FUNCTION(plan_run),       FUNCTION(plan_time),
    FUNCTION(plan_trace),     FUNCTION(trace_launches),
    FUNCTION(trace_text),     {0},
};

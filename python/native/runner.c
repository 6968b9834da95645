// Runners, and the host memory that suits them.
#include "op.h"

DEFINE(runner_create)
{
    kiln_context *context = NULL;
    const char *name = NULL;
    kiln_runner_options options = kiln_runner_options_make();
    Py_ssize_t max_plans = 0;
    long long capacity = 0;
    int ignores_state = 0;
    long long piece = 0;
    long long max_trips = 0;
    kiln_runner *runner = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&z(nLpLL)", to_handle, &context, to_handle, &options.queue,
                          &name, &max_plans, &capacity, &ignores_state, &piece, &max_trips)) {
        return NULL;
    }
    options.max_plans = (size_t)max_plans;
    options.capacity = capacity;
    options.piece = piece;
    options.max_trips = max_trips;
    options.ignores_state = (uint32_t)ignores_state;
    const kiln_status status = kiln_runner_create(context, name, &options, &runner);
    return own(status, runner, RUNNER);
}

static PyObject *describe_input(const kiln_runner *runner, size_t index)
{
    kiln_input_info info;
    PyObject *axes =
        check(kiln_runner_get_input(runner, index, &info, sizeof info)) ? PyList_New(0) : NULL;
    for (int32_t axis = 0; axes && axis < info.rank; axis++) {
        axes = append(axes, info.shape[axis] < 0 ? from_text(info.axis_names[axis])
                                                 : PyLong_FromLongLong(info.shape[axis]));
    }
    return axes ? Py_BuildValue("NsNIi", from_text(info.name), kiln_type_name(info.type), axes,
                                info.has_leading_axes, (int)info.kind)
                : NULL;
}

static PyObject *describe_output(const kiln_runner *runner, size_t index)
{
    kiln_output_info info;
    return check(kiln_runner_get_output(runner, index, &info, sizeof info))
               ? Py_BuildValue("NsI", from_text(info.name), kiln_type_name(info.type),
                               info.is_state)
               : NULL;
}

static PyObject *describe_metadata(const kiln_runner *runner, size_t index)
{
    const char *key = NULL;
    const char *value = NULL;
    return check(kiln_runner_get_metadata(runner, index, &key, &value))
               ? Py_BuildValue("NN", from_text(key), from_text(value))
               : NULL;
}

static PyObject *list_of(PyObject *(*describe)(const kiln_runner *, size_t),
                         const kiln_runner *runner, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t at = 0; list && at < count; at++) {
        list = append(list, describe(runner, at));
    }
    return list;
}

DEFINE(runner_describe)
{
    kiln_runner *runner = NULL;
    kiln_runner_info info;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &runner) ||
        !check(kiln_runner_get_info(runner, &info, sizeof info))) {
        return NULL;
    }
    return Py_BuildValue("NLNNN", from_text(info.pipeline), (long long)info.capacity,
                         list_of(describe_input, runner, info.input_count),
                         list_of(describe_output, runner, info.output_count),
                         list_of(describe_metadata, runner, info.metadata_count));
}

// From (name, tensor), or from (name, descriptor, address).
static bool to_input(PyObject *tuple, kiln_input *input, kiln_desc *desc)
{
    *input = kiln_input_tensor(NULL, NULL);
    if (PyTuple_Size(tuple) == 2) {
        return PyArg_ParseTuple(tuple, "sO&", &input->name, to_handle, &input->tensor);
    }
    input->desc = desc;
    return PyArg_ParseTuple(tuple, "sO&O&", &input->name, to_desc, desc, to_address,
                            &input->elements);
}

// Runs on the list of inputs or, with no op, writes them to the state.
static PyObject *give_inputs(kiln_runner *runner, PyObject *list, const kiln_op *op)
{
    const size_t count = (size_t)PyList_Size(list);
    kiln_input *inputs = PyMem_Calloc(count + 1, sizeof *inputs);
    kiln_desc *descs = PyMem_Calloc(count + 1, sizeof *descs);
    bool is_read = inputs && descs;
    if (!is_read) {
        PyErr_NoMemory();
    }
    for (size_t at = 0; is_read && at < count; at++) {
        is_read = to_input(PyList_GetItem(list, (Py_ssize_t)at), &inputs[at], &descs[at]);
    }
    kiln_status status = KILN_OK;
    if (is_read) {
        WITHOUT_GIL(status, op ? kiln_runner_run_with(runner, inputs, count, op->attrs,
                                                      op->attr_count, op->params, op->param_count)
                               : kiln_runner_write_state(runner, inputs, count));
    }
    PyMem_Free(inputs);
    PyMem_Free(descs);
    return is_read ? nothing(status) : NULL;
}

DEFINE(runner_run)
{
    kiln_runner *runner = NULL;
    PyObject *list = NULL;
    PyObject *params = NULL;
    struct op op;
    if (!PyArg_ParseTuple(arguments, "O&O!O&O!", to_handle, &runner, &PyList_Type, &list, to_op,
                          &op, &PyTuple_Type, &params) ||
        !add_pairs(&op, params, add_param)) {
        return NULL;
    }
    return give_inputs(runner, list, &op.op);
}

// The handle is the runner's own, and ends with its next run.
DEFINE(runner_tensor)
{
    kiln_runner *runner = NULL;
    const char *name = NULL;
    int is_state = 0;
    kiln_tensor *tensor = NULL;
    kiln_desc desc;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&sp", to_handle, &runner, &name, &is_state)) {
        return NULL;
    }
    WITHOUT_GIL(status,
                (is_state ? kiln_runner_get_state : kiln_runner_get_tensor)(runner, name, &tensor));
    if (!check(status) || !check(kiln_tensor_get_desc(tensor, &desc, sizeof desc))) {
        return NULL;
    }
    return Py_BuildValue("NN", own(KILN_OK, tensor, BORROWED), from_desc(&desc));
}

DEFINE(runner_trace)
{
    kiln_runner *runner = NULL;
    kiln_trace *trace = NULL;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &runner)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_runner_trace(runner, &trace));
    return own(status, trace, TRACE);
}

DEFINE(runner_length)
{
    kiln_runner *runner = NULL;
    int64_t length = 0;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &runner)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_runner_get_length(runner, &length));
    return check(status) ? PyLong_FromLongLong(length) : NULL;
}

DEFINE(runner_reset)
{
    kiln_runner *runner = NULL;
    return PyArg_ParseTuple(arguments, "O&", to_handle, &runner)
               ? nothing(kiln_runner_reset(runner))
               : NULL;
}

DEFINE(runner_rewind)
{
    kiln_runner *runner = NULL;
    long long length = 0;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&L", to_handle, &runner, &length)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_runner_rewind(runner, length));
    return nothing(status);
}

DEFINE(runner_write)
{
    kiln_runner *runner = NULL;
    PyObject *list = NULL;
    return PyArg_ParseTuple(arguments, "O&O!", to_handle, &runner, &PyList_Type, &list)
               ? give_inputs(runner, list, NULL)
               : NULL;
}

DEFINE(host_allocate)
{
    kiln_context *context = NULL;
    Py_ssize_t bytes = 0;
    void *memory = NULL;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&n", to_handle, &context, &bytes)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_host_allocate(context, (size_t)bytes, &memory));
    PyObject *owner = own(status, memory, HOST_MEMORY);
    return owner ? Py_BuildValue("NN", owner, PyLong_FromVoidPtr(memory)) : NULL;
}

PyMethodDef runner_functions[] = {
    FUNCTION(runner_create),
    FUNCTION(runner_describe),
    FUNCTION(runner_run),
    FUNCTION(runner_tensor),
    FUNCTION(runner_trace),
    FUNCTION(runner_length),
    FUNCTION(runner_reset),
    FUNCTION(runner_rewind),
    FUNCTION(runner_write),
    FUNCTION(host_allocate),
    {0},
};

// Runners, and the host memory that suits them.
#include "op.h"

DEFINE(runner_create)
{
    kiln_context *context = NULL;
    const char *name = NULL;
    kiln_runner_options options = kiln_runner_options_make();
    Py_ssize_t max_plans = 0;
    kiln_runner *runner = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&zn", to_handle, &context, to_handle, &options.queue,
                          &name, &max_plans)) {
        return NULL;
    }
    options.max_plans = (size_t)max_plans;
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
    return axes ? Py_BuildValue("NsNI", from_text(info.name), kiln_type_name(info.type), axes,
                                info.has_leading_axes)
                : NULL;
}

static PyObject *describe_output(const kiln_runner *runner, size_t index)
{
    kiln_output_info info;
    return check(kiln_runner_get_output(runner, index, &info, sizeof info))
               ? Py_BuildValue("Ns", from_text(info.name), kiln_type_name(info.type))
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
    return Py_BuildValue("NNNN", from_text(info.pipeline),
                         list_of(describe_input, runner, info.input_count),
                         list_of(describe_output, runner, info.output_count),
                         list_of(describe_metadata, runner, info.metadata_count));
}

struct inputs {
    kiln_input items[KILN_MAX_PORTS];
    kiln_desc descs[KILN_MAX_PORTS];
    size_t count;
};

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

static int to_inputs(PyObject *list, void *result)
{
    struct inputs *inputs = result;
    bool is_read = !is_too_long(PyList_Size(list), KILN_MAX_PORTS);
    for (inputs->count = 0; is_read && inputs->count < (size_t)PyList_Size(list); inputs->count++) {
        const size_t at = inputs->count;
        is_read =
            to_input(PyList_GetItem(list, (Py_ssize_t)at), &inputs->items[at], &inputs->descs[at]);
    }
    return is_read;
}

struct params {
    kiln_param items[KILN_MAX_PORTS];
    size_t count;
};

static int to_params(PyObject *list, void *result)
{
    struct params *params = result;
    bool is_read = !is_too_long(PyList_Size(list), KILN_MAX_PORTS);
    for (params->count = 0; is_read && params->count < (size_t)PyList_Size(list); params->count++) {
        kiln_param *param = &params->items[params->count];
        is_read = PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)params->count), "sO&",
                                   &param->name, to_scalar, &param->value);
    }
    return is_read;
}

DEFINE(runner_run)
{
    kiln_runner *runner = NULL;
    struct inputs inputs;
    struct op sizes;
    struct params params;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", to_handle, &runner, to_inputs, &inputs, to_op,
                          &sizes, to_params, &params)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_runner_run_with(runner, inputs.items, inputs.count, sizes.op.attrs,
                                             sizes.op.attr_count, params.items, params.count));
    return nothing(status);
}

// The handle is the runner's own, and ends with its next run.
DEFINE(runner_output)
{
    kiln_runner *runner = NULL;
    const char *name = NULL;
    kiln_tensor *tensor = NULL;
    kiln_desc desc;
    if (!PyArg_ParseTuple(arguments, "O&s", to_handle, &runner, &name) ||
        !check(kiln_runner_get_tensor(runner, name, &tensor)) ||
        !check(kiln_tensor_get_desc(tensor, &desc, sizeof desc))) {
        return NULL;
    }
    return Py_BuildValue("NsN", own(KILN_OK, tensor, BORROWED), kiln_type_name(desc.type),
                         from_extents(desc.shape, desc.rank));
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
    FUNCTION(runner_create), FUNCTION(runner_describe), FUNCTION(runner_run),
    FUNCTION(runner_output), FUNCTION(host_allocate),   {0},
};

// Devices, bundles, contexts and queues.
#include "native.h"

#include <string.h>

static PyObject *from_device(kiln_status status, const kiln_device_info *info)
{
    static const char *const kinds[] = {"other", "cpu", "gpu", "other"};
    if (!check(status)) {
        return NULL;
    }
    return Py_BuildValue(
        "NsNNNNIIKKNN", from_text(info->name), kinds[info->kind & 3], from_text(info->vendor),
        from_text(info->driver_version), from_text(info->platform_name),
        from_text(info->platform_version), info->compute_units, info->max_group_size,
        (unsigned long long)info->memory_bytes, (unsigned long long)info->max_tensor_bytes,
        PyBool_FromLong(info->has_f64), PyBool_FromLong(info->shares_memory != 0));
}

DEFINE(devices)
{
    size_t count = 0;
    PyObject *list =
        PyArg_ParseTuple(arguments, "") && check(kiln_device_count(&count)) ? PyList_New(0) : NULL;
    for (size_t at = 0; list && at < count; at++) {
        kiln_device_info info;
        list = append(list, from_device(kiln_device_get_info(at, &info, sizeof info), &info));
    }
    return list;
}

DEFINE(bundle_open)
{
    const char *path = NULL;
    kiln_bundle *bundle = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &path)) {
        return NULL;
    }
    const kiln_status status = kiln_bundle_open(path, &bundle);
    return own(status, bundle, BUNDLE);
}

static PyObject *describe_op(const kiln_bundle *bundle, size_t op)
{
    static const char *const kinds[] = {"input", "output", "option", "param", "signature"};
    kiln_op_info info;
    if (!check(kiln_bundle_get_op(bundle, op, &info, sizeof info))) {
        return NULL;
    }
    PyObject *parts = PyList_New(0);
    for (size_t at = 0; parts && at < info.part_count; at++) {
        kiln_op_part part;
        parts = append(parts, check(kiln_bundle_get_op_part(bundle, op, at, &part, sizeof part))
                                  ? Py_BuildValue("sNNNN", kinds[part.kind], from_text(part.name),
                                                  from_text(part.help), from_text(part.usual),
                                                  from_text(part.values))
                                  : NULL);
    }
    return Py_BuildValue("NNNNN", from_text(info.name), from_text(info.help),
                         PyBool_FromLong(info.is_built_in), PyBool_FromLong(info.has_kernels),
                         parts);
}

DEFINE(bundle_describe)
{
    kiln_bundle *bundle = NULL;
    size_t count = 0;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &bundle) ||
        !check(kiln_bundle_get_op_count(bundle, &count))) {
        return NULL;
    }
    PyObject *ops = PyList_New(0);
    for (size_t op = 0; ops && op < count; op++) {
        ops = append(ops, describe_op(bundle, op));
    }
    return ops;
}

// A bake is expected, but the loss of a fast program is not.
static void warn_if_left_out(void *unused, const char *message)
{
    (void)unused;
    if (strncmp(message, "left out", strlen("left out")) == 0) {
        const PyGILState_STATE state = PyGILState_Ensure();
        if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", message) < 0) {
            PyErr_WriteUnraisable(NULL);
        }
        PyGILState_Release(state);
    }
}

DEFINE(context_create)
{
    kiln_context_options options = kiln_context_options_make();
    options.on_bake = warn_if_left_out;
    struct handles bundles;
    int kind = 0;
    cl_context adopted = NULL;
    cl_device_id device = NULL;
    unsigned long long flush_every = 0;
    if (!PyArg_ParseTuple(arguments, "O&(iiz)zz(O&O&)K", to_handles, &bundles, &kind,
                          &options.device_index, &options.device_name, &options.tag,
                          &options.bake_folder, to_address, &adopted, to_address, &device,
                          &flush_every)) {
        return NULL;
    }
    options.flush_every = flush_every;
    options.device_kind = (kiln_device_kind)kind;
    options.bundles = (kiln_bundle **)bundles.items;
    options.bundle_count = bundles.count;
    kiln_context *context = NULL;
    kiln_status status;
    WITHOUT_GIL(status, adopted ? kiln_context_from_cl(&options, adopted, device, &context)
                                : kiln_context_create(&options, &context));
    return own(status, context, CONTEXT);
}

DEFINE(context_add_bundle)
{
    kiln_context *context = NULL;
    kiln_bundle *bundle = NULL;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_handle, &context, to_handle, &bundle)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_context_add_bundle(context, bundle));
    return nothing(status);
}

DEFINE(context_check_answers)
{
    kiln_context *context = NULL;
    const char *pipeline = NULL;
    const char *folder = NULL;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&zz", to_handle, &context, &pipeline, &folder)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_context_check_answers(context, pipeline, folder));
    return nothing(status);
}

DEFINE(context_device)
{
    kiln_context *context = NULL;
    kiln_device_info info;
    return PyArg_ParseTuple(arguments, "O&", to_handle, &context)
               ? from_device(kiln_context_get_device(context, &info, sizeof info), &info)
               : NULL;
}

static kiln_status write_manifest(const void *context, char *text, size_t capacity, size_t *length)
{
    return kiln_context_get_manifest(context, text, capacity, length);
}

DEFINE(context_manifest)
{
    kiln_context *context = NULL;
    return PyArg_ParseTuple(arguments, "O&", to_handle, &context)
               ? from_writer(write_manifest, context)
               : NULL;
}

DEFINE(context_queue)
{
    kiln_context *context = NULL;
    cl_command_queue adopted = NULL;
    kiln_queue *queue = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_handle, &context, to_address, &adopted)) {
        return NULL;
    }
    const kiln_status status = adopted ? kiln_queue_from_cl(context, adopted, &queue)
                                       : kiln_context_get_queue(context, &queue);
    return own(status, queue, adopted ? QUEUE : BORROWED);
}

DEFINE(queue_cl)
{
    kiln_queue *queue = NULL;
    cl_command_queue handle = NULL;
    return PyArg_ParseTuple(arguments, "O&", to_handle, &queue) &&
                   check(kiln_queue_get_cl(queue, &handle))
               ? PyLong_FromVoidPtr(handle)
               : NULL;
}

DEFINE(queue_finish)
{
    kiln_queue *queue = NULL;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &queue)) {
        return NULL;
    }
    WITHOUT_GIL(status, kiln_queue_finish(queue));
    return nothing(status);
}

PyMethodDef context_functions[] = {
    FUNCTION(devices),        FUNCTION(bundle_open),        FUNCTION(bundle_describe),
    FUNCTION(context_create), FUNCTION(context_add_bundle), FUNCTION(context_check_answers),
    FUNCTION(context_device), FUNCTION(context_manifest),   FUNCTION(context_queue),
    FUNCTION(queue_cl),       FUNCTION(queue_finish),       {0},
};

// Tensors, their views, and their elements on the host.
#include "native.h"

DEFINE(tensor_create)
{
    kiln_context *context = NULL;
    kiln_tensor *tensor = NULL;
    kiln_desc desc;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_handle, &context, to_desc, &desc)) {
        return NULL;
    }
    const kiln_status status = kiln_tensor_create(context, &desc, &tensor);
    return own(status, tensor, TENSOR);
}

static void release_owner(void *owner)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)owner);
    PyGILState_Release(state);
}

// `first` is the first element's address on the host, or its offset in `buffer`.
DEFINE(tensor_import)
{
    kiln_context *context = NULL;
    kiln_tensor *tensor = NULL;
    kiln_desc desc;
    kiln_layout layout;
    cl_mem buffer = NULL;
    char *first = NULL;
    PyObject *owner = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O", to_handle, &context, to_desc, &desc, to_address,
                          &buffer, to_address, &first, &owner) ||
        !check(kiln_tensor_declare(context, &desc, &tensor))) {
        return NULL;
    }
    kiln_tensor_get_layout(tensor, &layout, sizeof layout);
    const size_t before = (size_t)layout.offset * kiln_type_size(desc.type);
    kiln_import memory = buffer ? kiln_import_make(KILN_IMPORT_CL_MEM, buffer, layout.bytes)
                                : kiln_import_make(KILN_IMPORT_HOST, first - before, layout.bytes);
    memory.offset = buffer ? (uintptr_t)first - before : 0;
    memory.release = release_owner;
    memory.user = owner;
    const kiln_status status = kiln_tensor_import(tensor, &memory);
    if (status == KILN_OK) {
        Py_INCREF(owner);
    }
    return own(status, tensor, TENSOR);
}

DEFINE(tensor_view)
{
    kiln_tensor *parent = NULL;
    kiln_tensor *view = NULL;
    kiln_desc desc;
    long long offset = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&L", to_handle, &parent, to_desc, &desc, &offset)) {
        return NULL;
    }
    const kiln_status status = kiln_tensor_view(parent, &desc, offset, &view);
    return own(status, view, TENSOR);
}

static PyObject *view_with_shape(PyObject *arguments,
                                 kiln_status (*make)(kiln_tensor *, int32_t, const int64_t *,
                                                     kiln_tensor **))
{
    kiln_tensor *parent = NULL;
    kiln_tensor *view = NULL;
    struct extents shape;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_handle, &parent, to_extents, &shape)) {
        return NULL;
    }
    const kiln_status status = make(parent, shape.count, shape.items, &view);
    return own(status, view, TENSOR);
}

DEFINE(tensor_reshape)
{
    return view_with_shape(arguments, kiln_tensor_reshape);
}

DEFINE(tensor_broadcast)
{
    return view_with_shape(arguments, kiln_tensor_broadcast);
}

DEFINE(tensor_windows)
{
    kiln_tensor *parent = NULL;
    kiln_tensor *view = NULL;
    int axis = 0;
    long long size = 0;
    long long step = 0;
    if (!PyArg_ParseTuple(arguments, "O&iLL", to_handle, &parent, &axis, &size, &step)) {
        return NULL;
    }
    const kiln_status status = kiln_tensor_windows(parent, axis, size, step, &view);
    return own(status, view, TENSOR);
}

DEFINE(tensor_describe)
{
    kiln_tensor *tensor = NULL;
    kiln_desc desc;
    kiln_layout layout;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &tensor) ||
        !check(kiln_tensor_get_desc(tensor, &desc, sizeof desc)) ||
        !check(kiln_tensor_get_layout(tensor, &layout, sizeof layout))) {
        return NULL;
    }
    return Py_BuildValue("NNLK", from_desc(&desc), from_extents(layout.strides, desc.rank),
                         (long long)layout.offset, (unsigned long long)layout.bytes);
}

DEFINE(tensor_cl)
{
    kiln_tensor *tensor = NULL;
    cl_mem buffer = NULL;
    uint64_t offset = 0;
    return PyArg_ParseTuple(arguments, "O&", to_handle, &tensor) &&
                   check(kiln_tensor_get_cl(tensor, &buffer, &offset))
               ? Py_BuildValue("NK", PyLong_FromVoidPtr(buffer), (unsigned long long)offset)
               : NULL;
}

static PyObject *transfer(PyObject *arguments, bool writes)
{
    kiln_tensor *tensor = NULL;
    kiln_queue *queue = NULL;
    Py_buffer host;
    kiln_status status;
    if (!PyArg_ParseTuple(arguments, writes ? "O&O&y*" : "O&O&w*", to_handle, &tensor, to_handle,
                          &queue, &host)) {
        return NULL;
    }
    WITHOUT_GIL(status, writes ? kiln_tensor_write(tensor, queue, host.buf, (size_t)host.len)
                               : kiln_tensor_read(tensor, queue, host.buf, (size_t)host.len));
    PyBuffer_Release(&host);
    return nothing(status);
}

DEFINE(tensor_write)
{
    return transfer(arguments, true);
}

DEFINE(tensor_read)
{
    return transfer(arguments, false);
}

PyMethodDef tensor_functions[] = {
    FUNCTION(tensor_create),
    FUNCTION(tensor_import),
    FUNCTION(tensor_view),
    FUNCTION(tensor_reshape),
    FUNCTION(tensor_broadcast),
    FUNCTION(tensor_windows),
    FUNCTION(tensor_describe),
    FUNCTION(tensor_cl),
    FUNCTION(tensor_write),
    FUNCTION(tensor_read),
    {0},
};

// Converts between Python's values and the C API's.
#include "native.h"

int to_address(PyObject *number, void *address)
{
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

int to_extents(PyObject *tuple, void *extents)
{
    struct extents *list = extents;
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > KILN_MAX_RANK) {
        // The C API words the refusal.
        *list = (struct extents){.count = (int32_t)Py_MIN(count, INT32_MAX)};
        return true;
    }
    *list = (struct extents){.count = (int32_t)count};
    for (Py_ssize_t at = 0; at < count && !PyErr_Occurred(); at++) {
        list->items[at] = PyLong_AsLongLong(PyTuple_GetItem(tuple, at));
    }
    return !PyErr_Occurred();
}

int to_desc(PyObject *tuple, void *desc)
{
    const char *type = NULL;
    struct extents shape;
    struct extents strides;
    struct extents before;
    struct extents after;
    float step = 0;
    int zero_point = 0;
    if (!PyArg_ParseTuple(tuple, "sO&O&O&O&fi", &type, to_extents, &shape, to_extents, &strides,
                          to_extents, &before, to_extents, &after, &step, &zero_point)) {
        return false;
    }
    kiln_desc *made = desc;
    *made = kiln_desc_make(kiln_type_from_name(type), shape.count, shape.items);
    made->strided = strides.count > 0;
    made->step = step;
    made->zero_point = zero_point;
    memcpy(made->strides, strides.items, sizeof made->strides);
    memcpy(made->pad_before, before.items, sizeof made->pad_before);
    memcpy(made->pad_after, after.items, sizeof made->pad_after);
    return true;
}

int to_scalar(PyObject *number, void *scalar)
{
    int overflow = 0;
    kiln_scalar *made = scalar;
    if (PyComplex_Check(number)) {
        *made = kiln_complex((float)PyComplex_RealAsDouble(number),
                             (float)PyComplex_ImagAsDouble(number));
    } else if (!PyLong_Check(number)) {
        *made = kiln_real(PyFloat_AsDouble(number));
    } else {
        *made = kiln_int(PyLong_AsLongLongAndOverflow(number, &overflow));
        *made = overflow ? kiln_uint(PyLong_AsUnsignedLongLong(number)) : *made;
    }
    return !PyErr_Occurred();
}

int to_handles(PyObject *list, void *handles)
{
    struct handles *made = handles;
    const Py_ssize_t count = PyList_Size(list);
    if (count > KILN_MAX_PORTS) {
        PyErr_SetString(PyExc_OverflowError, "there are more tensors than a pipeline can have");
    }
    made->count = 0;
    while (!PyErr_Occurred() && made->count < (size_t)count) {
        to_handle(PyList_GetItem(list, (Py_ssize_t)made->count), &made->items[made->count]);
        made->count++;
    }
    return !PyErr_Occurred();
}

PyObject *append(PyObject *list, PyObject *item)
{
    if (!item || PyList_Append(list, item) != 0) {
        Py_CLEAR(list);
    }
    Py_XDECREF(item);
    return list;
}

PyObject *from_extents(const int64_t *items, int32_t count)
{
    PyObject *tuple = PyTuple_New(count);
    for (int32_t at = 0; tuple && at < count; at++) {
        PyObject *item = PyLong_FromLongLong(items[at]);
        if (!item || PyTuple_SetItem(tuple, at, item) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

PyObject *from_desc(const kiln_desc *desc)
{
    int32_t padded_rank = 0;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        padded_rank = desc->pad_before[axis] || desc->pad_after[axis] ? desc->rank : padded_rank;
    }
    return Py_BuildValue("sNNNNfi", kiln_type_name(desc->type),
                         from_extents(desc->shape, desc->rank),
                         from_extents(desc->strides, desc->strided ? desc->rank : 0),
                         from_extents(desc->pad_before, padded_rank),
                         from_extents(desc->pad_after, padded_rank), desc->step, desc->zero_point);
}

PyObject *from_text(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *from_writer(kiln_status (*write)(const void *user, char *text, size_t capacity,
                                           size_t *length),
                      const void *user)
{
    size_t length = 0;
    if (!check(write(user, NULL, 0, &length))) {
        return NULL;
    }
    char *text = PyMem_Malloc(length + 1);
    if (!text) {
        return PyErr_NoMemory();
    }
    PyObject *result = check(write(user, text, length + 1, &length)) ? from_text(text) : NULL;
    PyMem_Free(text);
    return result;
}

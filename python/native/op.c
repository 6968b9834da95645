#include "op.h"

bool is_too_long(Py_ssize_t count, size_t most)
{
    if (count >= 0 && (size_t)count > most) {
        PyErr_Format(PyExc_OverflowError, "a list has %zd items; the limit is %zu", count, most);
    }
    return PyErr_Occurred();
}

static bool read_list(struct op *op, const char *name, PyObject *tuple, kiln_attr *attr)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    int64_t *ints = op->ints + op->item_count;
    double *reals = op->reals + op->item_count;
    bool is_whole = true;
    for (Py_ssize_t at = 0; !is_too_long(count, MOST_LIST_ITEMS - op->item_count) && at < count;
         at++) {
        PyObject *item = PyTuple_GetItem(tuple, at);
        is_whole = is_whole && PyLong_Check(item);
        ints[at] = is_whole ? PyLong_AsLongLong(item) : 0;
        reals[at] = PyErr_Occurred() ? 0 : PyFloat_AsDouble(item);
    }
    op->item_count += (size_t)count;
    *attr = is_whole ? kiln_attr_ints(name, ints, (size_t)count)
                     : kiln_attr_reals(name, reals, (size_t)count);
    return !PyErr_Occurred();
}

static bool read_attr(struct op *op, PyObject *pair, kiln_attr *attr)
{
    const char *name = NULL;
    PyObject *value = NULL;
    if (!PyArg_ParseTuple(pair, "sO", &name, &value)) {
        return false;
    }
    if (PyTuple_Check(value)) {
        return read_list(op, name, value, attr);
    }
    if (PyUnicode_Check(value)) {
        *attr = kiln_attr_word(name, NULL);
        return PyArg_Parse(value, "s", &attr->as.word);
    }
    *attr = kiln_attr_int(name, 0);
    return to_scalar(value, &attr->as.number);
}

int to_op(PyObject *tuple, void *op)
{
    struct op *made = op;
    const char *type = NULL;
    PyObject *options = NULL;
    made->op = kiln_op_make(NULL);
    made->item_count = 0;
    if (!PyArg_ParseTuple(tuple, "ssO!", &made->op.name, &type, &PyTuple_Type, &options) ||
        is_too_long(PyTuple_Size(options), KILN_MAX_PORTS)) {
        return false;
    }
    made->op.output_type = kiln_type_from_name(type);
    made->op.attrs = made->attrs;
    made->op.attr_count = (size_t)PyTuple_Size(options);
    for (size_t at = 0; at < made->op.attr_count; at++) {
        if (!read_attr(made, PyTuple_GetItem(options, (Py_ssize_t)at), &made->attrs[at])) {
            return false;
        }
    }
    return true;
}

int to_descs(PyObject *tuple, void *descs)
{
    struct descs *made = descs;
    if (is_too_long(PyTuple_Size(tuple), KILN_MAX_PORTS)) {
        return false;
    }
    made->count = (size_t)PyTuple_Size(tuple);
    made->items = PyMem_Calloc(made->count + 1, sizeof *made->items);
    if (!made->items) {
        PyErr_NoMemory();
        return false;
    }
    for (size_t at = 0; at < made->count; at++) {
        made->pointers[at] = &made->items[at];
        if (!to_desc(PyTuple_GetItem(tuple, (Py_ssize_t)at), &made->items[at])) {
            return false;
        }
    }
    return true;
}

#include "op.h"

bool is_too_long(Py_ssize_t count, size_t most)
{
    if (count >= 0 && (size_t)count > most) {
        PyErr_Format(PyExc_OverflowError, "a list has %zd items; the limit is %zu", count, most);
    }
    return PyErr_Occurred();
}

static bool read_list(struct op *op, const char *name, PyObject *list, kiln_attr *attr)
{
    const Py_ssize_t count = PyObject_Length(list);
    int64_t *ints = op->ints + op->item_count;
    double *reals = op->reals + op->item_count;
    bool is_whole = true;
    for (Py_ssize_t at = 0; !is_too_long(count, MOST_LIST_ITEMS - op->item_count) && at < count;
         at++) {
        PyObject *item = item_of(list, at);
        is_whole = is_whole && PyLong_Check(item);
        ints[at] = is_whole ? PyLong_AsLongLong(item) : 0;
        reals[at] = PyErr_Occurred() ? 0 : PyFloat_AsDouble(item);
    }
    op->item_count += (size_t)count;
    *attr = is_whole ? kiln_attr_ints(name, ints, (size_t)count)
                     : kiln_attr_reals(name, reals, (size_t)count);
    return !PyErr_Occurred();
}

void begin_op(struct op *op, const char *name)
{
    op->op = kiln_op_make(name);
    op->op.attrs = op->attrs;
    op->op.params = op->params;
    op->item_count = 0;
}

bool add_option(struct op *op, const char *name, PyObject *value)
{
    if (is_too_long((Py_ssize_t)op->op.attr_count + 1, KILN_MAX_PIPELINE_PARAMS)) {
        return false;
    }
    kiln_attr *attr = &op->attrs[op->op.attr_count++];
    if (PyTuple_Check(value) || PyList_Check(value)) {
        return read_list(op, name, value, attr);
    }
    if (PyUnicode_Check(value)) {
        *attr = kiln_attr_word(name, NULL);
        return PyArg_Parse(value, "s", &attr->as.word);
    }
    *attr = kiln_attr_int(name, 0);
    return to_scalar(value, &attr->as.number);
}

bool add_param(struct op *op, const char *name, PyObject *number)
{
    if (is_too_long((Py_ssize_t)op->op.param_count + 1, KILN_MAX_PIPELINE_PARAMS)) {
        return false;
    }
    kiln_param *param = &op->params[op->op.param_count++];
    param->name = name;
    return to_scalar(number, &param->value);
}

bool add_pairs(struct op *op, PyObject *pairs, bool (*add)(struct op *, const char *, PyObject *))
{
    bool is_added = true;
    for (Py_ssize_t at = 0; is_added && at < PyTuple_Size(pairs); at++) {
        const char *name = NULL;
        PyObject *value = NULL;
        is_added = PyArg_ParseTuple(PyTuple_GetItem(pairs, at), "sO", &name, &value) &&
                   add(op, name, value);
    }
    return is_added;
}

int to_op(PyObject *tuple, void *op)
{
    struct op *made = op;
    const char *name = NULL;
    const char *type = NULL;
    PyObject *options = NULL;
    if (!PyArg_ParseTuple(tuple, "ssO!", &name, &type, &PyTuple_Type, &options)) {
        return false;
    }
    begin_op(made, name);
    made->op.output_type = kiln_type_from_name(type);
    return add_pairs(made, options, add_option);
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

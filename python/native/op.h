// An op and its operands' descriptors, as Python gives them.
#ifndef KILN_PYTHON_OP_H
#define KILN_PYTHON_OP_H

#include "native.h"

enum { MOST_LIST_ITEMS = 512 };

// Raises OverflowError if it is. An earlier error counts too.
bool is_too_long(Py_ssize_t count, size_t most);

// Its strings are those of the objects that it was made from.
struct op {
    kiln_op op;
    kiln_attr attrs[KILN_MAX_PIPELINE_PARAMS];
    kiln_param params[KILN_MAX_PIPELINE_PARAMS];
    int64_t ints[MOST_LIST_ITEMS];
    double reals[MOST_LIST_ITEMS];
    size_t item_count;
};

void begin_op(struct op *op, const char *name);
bool add_option(struct op *op, const char *name, PyObject *value);
bool add_param(struct op *op, const char *name, PyObject *number);

// Adds each (name, value) of a tuple.
bool add_pairs(struct op *op, PyObject *pairs, bool (*add)(struct op *, const char *, PyObject *));

// Of a list or a tuple.
static inline PyObject *item_of(PyObject *sequence, Py_ssize_t at)
{
    return (PyList_Check(sequence) ? PyList_GetItem : PyTuple_GetItem)(sequence, at);
}

// From (name, output type or "", ((option, value), ...)).
int to_op(PyObject *tuple, void *op);

struct descs {
    kiln_desc *items; // Free them with PyMem_Free, even after a failure.
    const kiln_desc *pointers[KILN_MAX_PORTS];
    size_t count;
};

int to_descs(PyObject *tuple, void *descs);

#endif

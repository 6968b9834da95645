// An op and its operands' descriptors, as Python gives them.
#ifndef KILN_PYTHON_OP_H
#define KILN_PYTHON_OP_H

#include "native.h"

enum { MOST_LIST_ITEMS = 512 };

// Raises OverflowError if it is. An earlier error counts too.
bool is_too_long(Py_ssize_t count, size_t most);

// Its strings are those of the tuple that it was made from.
struct op {
    kiln_op op;
    kiln_attr attrs[KILN_MAX_PORTS];
    int64_t ints[MOST_LIST_ITEMS];
    double reals[MOST_LIST_ITEMS];
    size_t item_count;
};

// From (name, output type or "", ((option, value), ...)).
int to_op(PyObject *tuple, void *op);

struct descs {
    kiln_desc *items; // Free them with PyMem_Free, even after a failure.
    const kiln_desc *pointers[KILN_MAX_PORTS];
    size_t count;
};

int to_descs(PyObject *tuple, void *descs);

#endif

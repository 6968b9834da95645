// Looks inside a DLPack capsule. NumPy's from_dlpack would refuse bf16, and before 2.1 it knows
// neither versioned capsules nor read-only ones.
#include "native.h"

// DLPack 1's layouts, as far as they are read here.
struct tensor {
    char *data;
    int32_t device_type;
    int32_t device_id;
    int32_t rank;
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; // Null if it is dense.
    uint64_t byte_offset;
};

struct versioned {
    uint32_t major;
    uint32_t minor;
    void *manager;
    void (*deleter)(struct versioned *self);
    uint64_t flags;
    struct tensor tensor;
};

enum { READ_ONLY = 1 };

// The capsule stays unconsumed, so it keeps the memory alive for as long as it lives itself.
DEFINE(dlpack_describe)
{
    PyObject *capsule = NULL;
    if (!PyArg_ParseTuple(arguments, "O", &capsule)) {
        return NULL;
    }
    const struct versioned *versioned = PyCapsule_IsValid(capsule, "dltensor_versioned")
                                            ? PyCapsule_GetPointer(capsule, "dltensor_versioned")
                                            : NULL;
    if (versioned && versioned->major != 1) {
        return PyErr_Format(PyExc_BufferError, "DLPack %u is not supported", versioned->major);
    }
    const struct tensor *tensor =
        versioned ? &versioned->tensor : PyCapsule_GetPointer(capsule, "dltensor");
    if (!tensor) {
        return NULL;
    }
    return Py_BuildValue("N(iii)NNN", PyLong_FromVoidPtr(tensor->data + tensor->byte_offset),
                         tensor->code, tensor->bits, tensor->lanes,
                         from_extents(tensor->shape, tensor->rank),
                         from_extents(tensor->strides, tensor->strides ? tensor->rank : 0),
                         PyBool_FromLong(versioned && versioned->flags & READ_ONLY));
}

PyMethodDef dlpack_functions[] = {FUNCTION(dlpack_describe), {0}};

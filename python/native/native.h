// kiln._native: the public C API, call for call. kiln/_native.pyi gives each function's types.
//
// A handle is a capsule that destroys its object. A descriptor is the tuple (type, shape, strides,
// padding before, padding after, step, zero point), in which an empty tuple means none.
#ifndef KILN_PYTHON_NATIVE_H
#define KILN_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <kiln/opencl.h>
#include <stdbool.h>

// Each ends with a row of zeros.
extern PyMethodDef context_functions[], tensor_functions[], plan_functions[], call_functions[],
    runner_functions[], dlpack_functions[];

// Raises kiln.Error unless the status is KILN_OK.
bool check(kiln_status status);

// For a call that may wait, so that other threads run meanwhile.
#define WITHOUT_GIL(status, call)                                                                  \
    do {                                                                                           \
        PyThreadState *const saved = PyEval_SaveThread();                                          \
        (status) = (call);                                                                         \
        PyEval_RestoreThread(saved);                                                               \
    } while (0)

// None, or null if the status is a failure.
PyObject *nothing(kiln_status status);

enum handle_kind {
    BUNDLE,
    CONTEXT,
    QUEUE,
    BORROWED,
    TENSOR,
    PLAN,
    PLAN_CACHE,
    TRACE,
    RUNNER,
    HOST_MEMORY
};

// A capsule that owns the object, or null if the status is a failure.
PyObject *own(kiln_status status, void *object, enum handle_kind kind);

// Converters for the "O&" of PyArg_ParseTuple. The C API checks a handle's kind.
int to_handle(PyObject *capsule, void *handle);
int to_address(PyObject *number, void *address);
int to_desc(PyObject *tuple, void *desc);
int to_scalar(PyObject *number, void *scalar);

struct extents {
    int64_t items[KILN_MAX_RANK];
    int32_t count;
};
int to_extents(PyObject *tuple, void *extents);

struct handles {
    void *items[KILN_MAX_PORTS];
    size_t count;
};
int to_handles(PyObject *list, void *handles);

PyObject *from_extents(const int64_t *items, int32_t count);
PyObject *from_desc(const kiln_desc *desc);

// A C string that may not be valid UTF-8, such as a path or a driver's name.
PyObject *from_text(const char *text);

// The text of a C function that works as snprintf does.
PyObject *from_writer(kiln_status (*write)(const void *user, char *text, size_t capacity,
                                           size_t *length),
                      const void *user);

// Appends the item, which may be null, and drops it. A failure drops the list too.
PyObject *append(PyObject *list, PyObject *item);

// clang-format off
#define FUNCTION(name) {#name, name, METH_VARARGS, NULL}
#define DEFINE(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *arguments)
// clang-format on

#endif

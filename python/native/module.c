// The module, its errors and its handles.
#include "native.h"

static const char handle_name[] = "kiln.handle";
static PyObject *error_class;

bool check(kiln_status status)
{
    if (status == KILN_OK) {
        return true;
    }
    PyObject *error = PyObject_CallFunction(error_class, "Ns", from_text(kiln_last_error()),
                                            kiln_status_name(status));
    if (error) {
        PyErr_SetObject(error_class, error);
        Py_DECREF(error);
    }
    return false;
}

PyObject *nothing(kiln_status status)
{
    return check(status) ? Py_NewRef(Py_None) : NULL;
}

// Any of these may wait for a queue. An import's release function then takes the GIL again.
static void destroy(void *object, enum handle_kind kind)
{
    PyThreadState *const saved = PyEval_SaveThread();
    (void)(kind == BUNDLE        ? kiln_bundle_destroy(object)
           : kind == CONTEXT     ? kiln_context_destroy(object)
           : kind == QUEUE       ? kiln_queue_destroy(object)
           : kind == TENSOR      ? kiln_tensor_destroy(object)
           : kind == PLAN        ? kiln_plan_destroy(object)
           : kind == PLAN_CACHE  ? kiln_plan_cache_destroy(object)
           : kind == TRACE       ? kiln_trace_destroy(object)
           : kind == RUNNER      ? kiln_runner_destroy(object)
           : kind == HOST_MEMORY ? kiln_host_free(object)
                                 : KILN_OK);
    PyEval_RestoreThread(saved);
}

static enum handle_kind kinds[] = {BUNDLE, CONTEXT,    QUEUE, BORROWED, TENSOR,
                                   PLAN,   PLAN_CACHE, TRACE, RUNNER,   HOST_MEMORY};

static void destroy_capsule(PyObject *capsule)
{
    destroy(PyCapsule_GetPointer(capsule, handle_name),
            *(enum handle_kind *)PyCapsule_GetContext(capsule));
}

PyObject *own(kiln_status status, void *object, enum handle_kind kind)
{
    PyObject *capsule = check(status) ? PyCapsule_New(object, handle_name, destroy_capsule) : NULL;
    if (capsule) {
        PyCapsule_SetContext(capsule, &kinds[kind]);
    } else if (object) {
        destroy(object, kind);
    }
    return capsule;
}

int to_handle(PyObject *capsule, void *handle)
{
    *(void **)handle = PyCapsule_GetPointer(capsule, handle_name);
    return *(void **)handle != NULL;
}

static bool fill_module(PyObject *module)
{
    PyObject *errors = PyImport_ImportModule("kiln._error");
    error_class = errors ? PyObject_GetAttrString(errors, "Error") : NULL;
    const bool is_filled = error_class &&
                           PyModule_AddStringConstant(module, "VERSION", kiln_version()) == 0 &&
                           PyModule_AddFunctions(module, context_functions) == 0 &&
                           PyModule_AddFunctions(module, tensor_functions) == 0 &&
                           PyModule_AddFunctions(module, plan_functions) == 0 &&
                           PyModule_AddFunctions(module, call_functions) == 0 &&
                           PyModule_AddFunctions(module, runner_functions) == 0 &&
                           PyModule_AddFunctions(module, dlpack_functions) == 0;
    Py_XDECREF(errors);
    return is_filled;
}

// NOLINTBEGIN(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kiln._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module)) {
        Py_CLEAR(module);
    }
    return module;
}
// NOLINTEND(readability-identifier-naming)

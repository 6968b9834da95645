// Calls an op through a cache of plans. In Python this would cost more than the launch does.
#include "op.h"

enum { MOST_PLANS = 256 };

// What kiln/_op.py knows of an op.
struct callee {
    const char *name;
    PyObject *options; // Sets of names.
    PyObject *params;
    Py_ssize_t output_count;
    PyObject *constants;   // From each input's type or number, to a tensor for each of the numbers.
    PyObject *idle_caches; // A cache serves one thread, so it leaves this list during a call.
    PyObject *tensor_class;
    PyObject *context;
    PyObject *spares; // From a descriptor to (that descriptor, its spare handles).
    kiln_context *handle;
    kiln_queue *queue;
};

struct call {
    struct callee callee;
    struct op op;
    struct handles inputs;
    struct handles outputs;
    PyObject *constants;
    PyObject *results; // The tuple of the outputs, once there is one.
};

static PyObject *attribute(PyObject *object, const char *name, PyObject **interned)
{
    *interned = *interned ? *interned : PyUnicode_InternFromString(name);
    return *interned ? PyObject_GetAttr(object, *interned) : NULL;
}

static bool is_writable(PyObject *tensor)
{
    static PyObject *name;
    PyObject *flag = attribute(tensor, "_is_writable", &name);
    Py_XDECREF(flag);
    return flag == Py_True;
}

static bool is_tensor(const struct callee *callee, PyObject *object)
{
    return PyObject_TypeCheck(object, (PyTypeObject *)callee->tensor_class);
}

// `constants` may be null, or have a tensor in place of some of the tuple's items.
static bool list_tensors(const struct callee *callee, PyObject *tuple, PyObject *constants,
                         struct handles *list)
{
    static PyObject *name;
    bool is_listed = !is_too_long(PyTuple_Size(tuple), KILN_MAX_PORTS);
    for (list->count = 0; is_listed && list->count < (size_t)PyTuple_Size(tuple); list->count++) {
        PyObject *tensor = PyTuple_GetItem(tuple, (Py_ssize_t)list->count);
        if (constants && !is_tensor(callee, tensor)) {
            tensor = PyTuple_GetItem(constants, (Py_ssize_t)list->count);
        }
        PyObject *capsule = is_tensor(callee, tensor) ? attribute(tensor, "_handle", &name) : NULL;
        is_listed = capsule && to_handle(capsule, &list->items[list->count]);
        Py_XDECREF(capsule);
    }
    return is_listed;
}

static bool read_out(struct call *call, PyObject *out)
{
    call->results = PyTuple_CheckExact(out) ? Py_NewRef(out) : PyTuple_Pack(1, out);
    bool is_read =
        call->results && list_tensors(&call->callee, call->results, NULL, &call->outputs);
    for (size_t at = 0; is_read && at < call->outputs.count; at++) {
        is_read = is_writable(PyTuple_GetItem(call->results, (Py_ssize_t)at));
    }
    return is_read && call->outputs.count > 0;
}

static bool is_plain_number(PyObject *value)
{
    return PyLong_CheckExact(value) || PyFloat_CheckExact(value) || PyBool_Check(value);
}

static PyObject *find_constants(const struct callee *callee, PyObject *inputs)
{
    static PyObject *name;
    PyObject *key = PyTuple_New(PyTuple_Size(inputs));
    for (Py_ssize_t at = 0; key && at < PyTuple_Size(inputs); at++) {
        PyObject *input = PyTuple_GetItem(inputs, at);
        PyObject *item = NULL;
        if (is_tensor(callee, input)) {
            item = attribute(input, "type", &name);
        } else if (is_plain_number(input) || PyComplex_CheckExact(input)) {
            item = PyObject_Repr(input);
        }
        if (!item || PyTuple_SetItem(key, at, item) != 0) {
            Py_CLEAR(key);
        }
    }
    PyObject *constants = key ? Py_XNewRef(PyDict_GetItem(callee->constants, key)) : NULL;
    Py_XDECREF(key);
    return constants;
}

static bool read_inputs(struct call *call, PyObject *inputs)
{
    if (list_tensors(&call->callee, inputs, NULL, &call->inputs)) {
        return true;
    }
    call->constants = PyErr_Occurred() ? NULL : find_constants(&call->callee, inputs);
    return call->constants && list_tensors(&call->callee, inputs, call->constants, &call->inputs);
}

static bool is_plain_option(PyObject *value)
{
    if (!PyList_CheckExact(value) && !PyTuple_CheckExact(value)) {
        return is_plain_number(value) || PyComplex_CheckExact(value) || PyUnicode_CheckExact(value);
    }
    bool is_plain = true;
    for (Py_ssize_t at = 0; is_plain && at < PyObject_Length(value); at++) {
        is_plain = is_plain_number(item_of(value, at));
    }
    return is_plain;
}

static bool read_keyword(struct call *call, PyObject *keyword, PyObject *value)
{
    const char *name = PyUnicode_AsUTF8AndSize(keyword, NULL);
    if (!name) {
        return false;
    }
    if (PySet_Contains(call->callee.params, keyword) > 0) {
        return is_plain_number(value) && add_param(&call->op, name, value);
    }
    if (PySet_Contains(call->callee.options, keyword) > 0) {
        return is_plain_option(value) && add_option(&call->op, name, value);
    }
    if (strcmp(name, "dtype") == 0) {
        const char *type = PyUnicode_AsUTF8AndSize(value, NULL);
        call->op.op.output_type = type ? kiln_type_from_name(type) : KILN_NO_TYPE;
        return call->op.op.output_type != KILN_NO_TYPE;
    }
    return strcmp(name, "out") == 0 && read_out(call, value);
}

// False for a call that has anything but tensors, plain numbers, words and lists of numbers.
static bool read_call(struct call *call, PyObject *inputs, PyObject *keywords)
{
    PyObject *keyword = NULL;
    PyObject *value = NULL;
    begin_op(&call->op, call->callee.name);
    call->outputs.count = 0;
    bool is_plain = read_inputs(call, inputs);
    for (Py_ssize_t at = 0; is_plain && PyDict_Next(keywords, &at, &keyword, &value);) {
        is_plain = read_keyword(call, keyword, value);
    }
    return is_plain;
}

// `descs` and `pointers` have room for the inputs and the outputs.
static kiln_status find_plan(const struct call *call, kiln_plan_cache *cache, bool may_plan,
                             kiln_desc *descs, const kiln_desc **pointers, kiln_plan **plan)
{
    const size_t inputs = call->inputs.count;
    kiln_status status = KILN_OK;
    for (size_t at = 0; status == KILN_OK && at < inputs + call->outputs.count; at++) {
        status = kiln_tensor_get_desc(at < inputs ? call->inputs.items[at]
                                                  : call->outputs.items[at - inputs],
                                      &descs[at], sizeof *descs);
        pointers[at] = &descs[at];
    }
    const kiln_desc **outputs = call->results ? pointers + inputs : NULL;
    const size_t count = call->results ? call->outputs.count : (size_t)call->callee.output_count;
    if (status != KILN_OK) {
        return status;
    }
    if (!may_plan) {
        return kiln_plan_cache_find(cache, &call->op.op, pointers, inputs, outputs, count, plan);
    }
    WITHOUT_GIL(status,
                kiln_plan_cache_get(cache, &call->op.op, pointers, inputs, outputs, count, plan));
    return status;
}

// Takes spare memory if there is some. Otherwise the context allocates.
static PyObject *new_output(const struct callee *callee, PyObject *desc)
{
    PyObject *known = PyDict_GetItem(callee->spares, desc);
    PyObject *spares = known ? PyTuple_GetItem(known, 1) : NULL;
    const Py_ssize_t count = spares ? PyList_Size(spares) : 0;
    if (count <= 0) {
        return PyObject_CallMethod(callee->context, "_new_result", "(O)", desc);
    }
    PyObject *handle = Py_NewRef(PyList_GetItem(spares, count - 1));
    Py_INCREF(known);
    PyObject *tensor =
        PyList_SetSlice(spares, count - 1, count, NULL) == 0
            ? PyObject_CallFunctionObjArgs(callee->tensor_class, callee->context, handle,
                                           PyTuple_GetItem(known, 0), spares, NULL)
            : NULL;
    Py_DECREF(known);
    Py_DECREF(handle);
    return tensor;
}

static bool make_outputs(struct call *call, const kiln_plan *plan)
{
    call->results = PyTuple_New(call->callee.output_count);
    bool is_made = call->results;
    for (Py_ssize_t at = 0; is_made && at < call->callee.output_count; at++) {
        kiln_desc output;
        PyObject *desc = check(kiln_plan_get_output(plan, (size_t)at, &output, sizeof output))
                             ? from_desc(&output)
                             : NULL;
        PyObject *tensor = desc ? new_output(&call->callee, desc) : NULL;
        is_made = tensor && PyTuple_SetItem(call->results, at, tensor) == 0;
        Py_XDECREF(desc);
    }
    return is_made && list_tensors(&call->callee, call->results, NULL, &call->outputs);
}

static PyObject *run(struct call *call, kiln_plan_cache *cache, bool may_plan)
{
    const size_t count = call->inputs.count + call->outputs.count + 1;
    kiln_desc *descs = PyMem_Malloc(count * sizeof *descs);
    const kiln_desc **pointers = PyMem_Malloc(count * sizeof(kiln_desc *));
    kiln_plan *plan = NULL;
    const bool is_sought = descs && pointers
                               ? check(find_plan(call, cache, may_plan, descs, pointers, &plan))
                               : PyErr_NoMemory() != NULL;
    PyMem_Free(descs);
    PyMem_Free(pointers);
    if (!plan) {
        return is_sought ? Py_NewRef(Py_None) : NULL;
    }
    if (!call->results && !make_outputs(call, plan)) {
        return NULL;
    }
    kiln_status status;
    WITHOUT_GIL(status,
                kiln_plan_run_multi(plan, call->callee.queue, (kiln_tensor **)call->inputs.items,
                                    call->inputs.count, (kiln_tensor **)call->outputs.items,
                                    call->outputs.count));
    return check(status) ? Py_NewRef(call->results) : NULL;
}

static PyObject *take_cache(const struct callee *callee)
{
    const Py_ssize_t count = PyList_Size(callee->idle_caches);
    if (count <= 0) {
        kiln_plan_cache *cache = NULL;
        const kiln_status status = kiln_plan_cache_create(callee->handle, MOST_PLANS, &cache);
        return own(status, cache, PLAN_CACHE);
    }
    PyObject *capsule = Py_NewRef(PyList_GetItem(callee->idle_caches, count - 1));
    if (PyList_SetSlice(callee->idle_caches, count - 1, count, NULL) != 0) {
        Py_CLEAR(capsule);
    }
    return capsule;
}

static PyObject *run_with_cache(struct call *call, bool may_plan)
{
    kiln_plan_cache *cache = NULL;
    PyObject *capsule = take_cache(&call->callee);
    if (!capsule) {
        return NULL;
    }
    PyObject *results = to_handle(capsule, &cache) ? run(call, cache, may_plan) : NULL;
    if (PyList_Append(call->callee.idle_caches, capsule) != 0) {
        Py_CLEAR(results);
    }
    Py_DECREF(capsule);
    return results;
}

// Gives a tuple of the outputs. Unless it may plan, it gives None for a call that has no plan yet
// or is not plain, which Python then checks and words the mistakes of.
DEFINE(call_op)
{
    struct call call;
    struct callee *callee = &call.callee;
    PyObject *inputs = NULL;
    PyObject *keywords = NULL;
    int may_plan = 0;
    if (!PyArg_ParseTuple(arguments, "((sOOn)(O!O!)(OOO!O&O&))O!O!p", &callee->name,
                          &callee->options, &callee->params, &callee->output_count, &PyDict_Type,
                          &callee->constants, &PyList_Type, &callee->idle_caches,
                          &callee->tensor_class, &callee->context, &PyDict_Type, &callee->spares,
                          to_handle, &callee->handle, to_handle, &callee->queue, &PyTuple_Type,
                          &inputs, &PyDict_Type, &keywords, &may_plan)) {
        return NULL;
    }
    call.constants = NULL;
    call.results = NULL;
    PyObject *results = NULL;
    if (read_call(&call, inputs, keywords)) {
        results = run_with_cache(&call, may_plan);
    } else if (!may_plan || !PyErr_Occurred()) {
        PyErr_Clear();
        results = Py_NewRef(Py_None);
    }
    Py_XDECREF(call.constants);
    Py_XDECREF(call.results);
    return results;
}

PyMethodDef call_functions[] = {FUNCTION(call_op), {0}};

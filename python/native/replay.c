// Repeats a call that has been planned. In Python this would cost more than the launch does.
//
// An op's state is (plans, the names of its parameters, whether `out` is its output, the class
// Tensor, the context, the queue). `plans` maps the key of a call to (plan, a constant tensor or
// None for each input, (descriptor, spare handles) for each output).
#include "native.h"

// A tensor takes 4 words for each axis, and 2 more. Options and parameters have the rest.
enum { TENSOR_WORDS = 4 * KILN_MAX_RANK + 2, TENSOR_BYTES = 8 * TENSOR_WORDS + 9 };
enum { MOST_KEY_BYTES = 2 * KILN_MAX_PORTS * TENSOR_BYTES + 32768 };

struct call {
    PyObject *plans, *params, *tensor_class, *context;
    int takes_out;
    kiln_queue *queue;
    PyObject *inputs, *keywords;
    PyObject *out; // Null if it is not given.
    size_t key_size;
    char key[MOST_KEY_BYTES];
};

static bool add(struct call *call, char kind, const void *bytes, size_t size)
{
    if (size + 1 + sizeof size > MOST_KEY_BYTES - call->key_size) {
        return false;
    }
    char *end = call->key + call->key_size;
    *end = kind;
    memcpy(end + 1, &size, sizeof size);
    memcpy(end + 1 + sizeof size, bytes, size);
    call->key_size += 1 + sizeof size + size;
    return true;
}

static PyObject *attribute(PyObject *object, const char *name, PyObject **interned)
{
    *interned = *interned ? *interned : PyUnicode_InternFromString(name);
    return *interned ? PyObject_GetAttr(object, *interned) : NULL;
}

static bool get_tensor(PyObject *tensor, kiln_tensor **handle)
{
    static PyObject *name;
    PyObject *capsule = attribute(tensor, "_handle", &name);
    const bool found = capsule && to_handle(capsule, handle);
    Py_XDECREF(capsule);
    return found;
}

static bool add_tensor(struct call *call, PyObject *tensor, bool is_output)
{
    static PyObject *name;
    kiln_tensor *handle = NULL;
    kiln_desc desc;
    PyObject *is_writable =
        is_output ? attribute(tensor, "_is_writable", &name) : Py_NewRef(Py_True);
    Py_XDECREF(is_writable);
    if (is_writable != Py_True || !get_tensor(tensor, &handle) ||
        !check(kiln_tensor_get_desc(handle, &desc, sizeof desc))) {
        return false;
    }
    int64_t words[TENSOR_WORDS] = {desc.type | (int64_t)desc.zero_point * 256};
    size_t count = 2;
    memcpy(&words[1], &desc.step, sizeof desc.step);
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        words[count++] = desc.shape[axis];
        words[count++] = desc.strided ? desc.strides[axis] : INT64_MIN;
        words[count++] = desc.pad_before[axis];
        words[count++] = desc.pad_after[axis];
    }
    return add(call, 't', words, count * sizeof *words);
}

static bool add_text(struct call *call, PyObject *text)
{
    Py_ssize_t size = 0;
    const char *letters = PyUnicode_AsUTF8AndSize(text, &size);
    return letters && add(call, 's', letters, (size_t)size);
}

static bool add_number(struct call *call, PyObject *value)
{
    kiln_scalar number;
    const bool is_plain = PyLong_CheckExact(value) || PyFloat_CheckExact(value) ||
                          PyBool_Check(value) || PyComplex_CheckExact(value);
    return is_plain && to_scalar(value, &number) &&
           add(call, (char)('0' + number.kind), &number.as, sizeof number.as);
}

// A bool input has a type of its own.
static bool add_constant(struct call *call, PyObject *value)
{
    return add(call, PyBool_Check(value) ? 'b' : 'n', "", 0) && add_number(call, value);
}

// The key is that of the plain form, in which a bool is an int and a list is a tuple.
static bool add_option(struct call *call, PyObject *value)
{
    const bool is_list = PyList_CheckExact(value);
    if (!is_list && !PyTuple_CheckExact(value)) {
        return PyUnicode_CheckExact(value) ? add_text(call, value) : add_number(call, value);
    }
    bool is_added = add(call, '(', "", 0);
    for (Py_ssize_t at = 0; is_added && at < PyObject_Length(value); at++) {
        is_added = add_number(call, (is_list ? PyList_GetItem : PyTuple_GetItem)(value, at));
    }
    return is_added;
}

static bool is_tensor(const struct call *call, PyObject *object)
{
    return (PyObject *)Py_TYPE(object) == call->tensor_class;
}

static bool add_out(struct call *call, PyObject *out)
{
    bool is_added = true;
    call->out = out;
    if (!PyTuple_CheckExact(out)) {
        return is_tensor(call, out) && add_tensor(call, out, true);
    }
    for (Py_ssize_t at = 0; is_added && at < PyTuple_Size(out); at++) {
        PyObject *tensor = PyTuple_GetItem(out, at);
        is_added = is_tensor(call, tensor) && add_tensor(call, tensor, true);
    }
    return is_added;
}

static bool add_keyword(struct call *call, PyObject *name, PyObject *value)
{
    if (!add_text(call, name)) {
        return false;
    }
    if (PySet_Contains(call->params, name) > 0) {
        return PyFloat_Check(value) || PyLong_Check(value);
    }
    const bool is_out = call->takes_out && PyUnicode_CompareWithASCIIString(name, "out") == 0;
    return is_out ? add_out(call, value) : add_option(call, value);
}

// None for a call that has anything but tensors, plain numbers, words and tuples of numbers.
static PyObject *key_of(PyObject *arguments, struct call *call)
{
    if (!PyArg_ParseTuple(arguments, "(O!OpOOO&)O!O!", &PyDict_Type, &call->plans, &call->params,
                          &call->takes_out, &call->tensor_class, &call->context, to_handle,
                          &call->queue, &PyTuple_Type, &call->inputs, &PyDict_Type,
                          &call->keywords)) {
        return NULL;
    }
    bool is_plain = true;
    call->key_size = 0;
    call->out = NULL;
    for (Py_ssize_t at = 0; is_plain && at < PyTuple_Size(call->inputs); at++) {
        PyObject *input = PyTuple_GetItem(call->inputs, at);
        is_plain =
            is_tensor(call, input) ? add_tensor(call, input, false) : add_constant(call, input);
    }
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; is_plain && PyDict_Next(call->keywords, &at, &name, &value);) {
        is_plain = add_keyword(call, name, value);
    }
    if (!is_plain) {
        PyErr_Clear(); // The slow way meets the same fault, and words it better.
    }
    return is_plain ? PyBytes_FromStringAndSize(call->key, (Py_ssize_t)call->key_size)
                    : Py_NewRef(Py_None);
}

DEFINE(call_key)
{
    struct call call;
    return key_of(arguments, &call);
}

static bool set_params(const struct call *call, kiln_plan *plan)
{
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(call->keywords, &at, &name, &value);) {
        kiln_scalar number;
        if (PySet_Contains(call->params, name) > 0 &&
            !(to_scalar(value, &number) &&
              check(kiln_plan_set_param(plan, PyUnicode_AsUTF8AndSize(name, NULL), number)))) {
            return false;
        }
    }
    return true;
}

// Takes spare memory if there is some. Otherwise the context allocates.
static PyObject *new_output(const struct call *call, PyObject *wanted)
{
    PyObject *desc = PyTuple_GetItem(wanted, 0);
    PyObject *spares = PyTuple_GetItem(wanted, 1);
    const Py_ssize_t count = PyList_Size(spares);
    if (count <= 0) {
        return PyObject_CallMethod(call->context, "_new_result", "(O)", desc);
    }
    PyObject *handle = Py_NewRef(PyList_GetItem(spares, count - 1));
    PyObject *tensor = PyList_SetSlice(spares, count - 1, count, NULL) == 0
                           ? PyObject_CallFunctionObjArgs(call->tensor_class, call->context, handle,
                                                          desc, spares, NULL)
                           : NULL;
    Py_DECREF(handle);
    return tensor;
}

static PyObject *outputs_of(const struct call *call, PyObject *wanted)
{
    if (call->out) {
        return PyTuple_Check(call->out) ? Py_NewRef(call->out) : PyTuple_Pack(1, call->out);
    }
    PyObject *outputs = PyTuple_New(PyTuple_Size(wanted));
    for (Py_ssize_t at = 0; outputs && at < PyTuple_Size(wanted); at++) {
        PyObject *tensor = new_output(call, PyTuple_GetItem(wanted, at));
        if (!tensor || PyTuple_SetItem(outputs, at, tensor) != 0) {
            Py_CLEAR(outputs);
        }
    }
    return outputs;
}

// A plan exists for these tuples, so they are within the limit.
static bool list_tensors(PyObject *given, PyObject *constants, struct handles *list)
{
    bool is_listed = true;
    for (list->count = 0; is_listed && list->count < (size_t)PyTuple_Size(given); list->count++) {
        const Py_ssize_t at = (Py_ssize_t)list->count;
        PyObject *constant = constants ? PyTuple_GetItem(constants, at) : Py_None;
        is_listed = get_tensor(constant != Py_None ? constant : PyTuple_GetItem(given, at),
                               (kiln_tensor **)&list->items[at]);
    }
    return is_listed;
}

static PyObject *run(const struct call *call, PyObject *entry)
{
    kiln_plan *plan = NULL;
    struct handles inputs;
    struct handles outputs;
    kiln_status status;
    PyObject *results = to_handle(PyTuple_GetItem(entry, 0), &plan) && set_params(call, plan)
                            ? outputs_of(call, PyTuple_GetItem(entry, 2))
                            : NULL;
    if (results && list_tensors(call->inputs, PyTuple_GetItem(entry, 1), &inputs) &&
        list_tensors(results, NULL, &outputs)) {
        WITHOUT_GIL(status, kiln_plan_run_multi(plan, call->queue, (kiln_tensor **)inputs.items,
                                                inputs.count, (kiln_tensor **)outputs.items,
                                                outputs.count));
        if (check(status)) {
            return results;
        }
    }
    Py_XDECREF(results);
    return NULL;
}

// Gives a tuple of the outputs, or None if there is no plan. A plan serves one thread at a time, so
// it leaves the dictionary while it runs. That also keeps the plans in their order of use.
DEFINE(replay)
{
    struct call call;
    PyObject *key = key_of(arguments, &call);
    if (!key) {
        return NULL;
    }
    PyObject *entry = Py_XNewRef(PyDict_GetItem(call.plans, key));
    PyObject *results = !entry                                 ? Py_NewRef(Py_None)
                        : PyDict_DelItem(call.plans, key) == 0 ? run(&call, entry)
                                                               : NULL;
    if (entry && results && PyDict_SetItem(call.plans, key, entry) != 0) {
        Py_CLEAR(results);
    }
    Py_XDECREF(entry);
    Py_DECREF(key);
    return results;
}

PyMethodDef replay_functions[] = {FUNCTION(call_key), FUNCTION(replay), {0}};

// kiln._generator: the generator's Lua, for the ONNX importer. gen/lua/queries.lua lists the calls.
//
// Lists and dicts cross as tables. A table with a metatable, such as a size, stays in Lua, and
// Python gets a handle with its `number`.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "generate/files.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>

static const char state_name[] = "kiln.generator";

// What stays at the bottom of the stack. HANDLES maps numbers to tables, and back.
enum { QUERIES = 1, HANDLES, DEEPEST_TABLE = 64 };

static bool push(lua_State *lua, PyObject *value);

static bool push_list(lua_State *lua, PyObject *sequence)
{
    bool is_pushed = true;
    lua_newtable(lua);
    for (Py_ssize_t at = 0; is_pushed && at < PySequence_Size(sequence); at++) {
        PyObject *item = PySequence_GetItem(sequence, at);
        is_pushed = item && push(lua, item);
        Py_XDECREF(item);
        if (is_pushed) {
            lua_rawseti(lua, -2, at + 1);
        }
    }
    return is_pushed;
}

static bool push_dict(lua_State *lua, PyObject *dict)
{
    PyObject *key = NULL;
    PyObject *item = NULL;
    lua_newtable(lua);
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &item);) {
        // Lua would raise an error for a key of nil or NaN, and nothing here could catch it.
        if (!PyUnicode_Check(key) && !PyLong_Check(key)) {
            PyErr_SetString(PyExc_TypeError, "a key must be a str or an int");
            return false;
        }
        if (!push(lua, key) || !push(lua, item)) {
            return false;
        }
        lua_rawset(lua, -3);
    }
    return true;
}

static void push_handle(lua_State *lua, PyObject *handle)
{
    PyObject *number = PyObject_GetAttrString(handle, "number");
    lua_rawgeti(lua, HANDLES, number ? PyLong_AsLongLong(number) : 0);
    Py_XDECREF(number);
}

static bool push(lua_State *lua, PyObject *value)
{
    if (lua_gettop(lua) > DEEPEST_TABLE) {
        PyErr_SetString(PyExc_ValueError, "a value is nested too deeply");
    } else if (value == Py_None) {
        lua_pushnil(lua);
    } else if (PyBool_Check(value)) {
        lua_pushboolean(lua, value == Py_True);
    } else if (PyLong_Check(value)) {
        lua_pushinteger(lua, PyLong_AsLongLong(value));
    } else if (PyFloat_Check(value)) {
        lua_pushnumber(lua, PyFloat_AsDouble(value));
    } else if (PyUnicode_Check(value)) {
        lua_pushstring(lua, PyUnicode_AsUTF8AndSize(value, NULL));
    } else if (PyTuple_Check(value) || PyList_Check(value)) {
        return push_list(lua, value);
    } else if (PyDict_Check(value)) {
        return push_dict(lua, value);
    } else {
        push_handle(lua, value);
    }
    return !PyErr_Occurred();
}

// Each of these converts the top of the stack, and leaves it there. `new_handle` takes a number,
// and the __name of the table's metatable.
static PyObject *convert(lua_State *lua, PyObject *new_handle);

static PyObject *handle_of(lua_State *lua, PyObject *new_handle)
{
    lua_pushvalue(lua, -1);
    lua_rawget(lua, HANDLES);
    lua_Integer number = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    if (number == 0) {
        number = (lua_Integer)lua_rawlen(lua, HANDLES) + 1;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, HANDLES, number);
        lua_pushvalue(lua, -1);
        lua_pushinteger(lua, number);
        lua_rawset(lua, HANDLES);
    }
    lua_getmetatable(lua, -1);
    lua_getfield(lua, -1, "__name");
    PyObject *handle = PyObject_CallFunction(new_handle, "Lz", number, lua_tostring(lua, -1));
    lua_pop(lua, 2);
    return handle;
}

static PyObject *tuple_of(lua_State *lua, PyObject *new_handle)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)lua_rawlen(lua, -1));
    for (Py_ssize_t at = 0; tuple && at < PyTuple_Size(tuple); at++) {
        lua_rawgeti(lua, -1, at + 1);
        PyObject *item = convert(lua, new_handle);
        lua_pop(lua, 1);
        if (!item || PyTuple_SetItem(tuple, at, item) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

static PyObject *convert(lua_State *lua, PyObject *new_handle)
{
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        return PyBool_FromLong(lua_toboolean(lua, -1));
    case LUA_TNUMBER:
        return lua_isinteger(lua, -1) ? PyLong_FromLongLong(lua_tointeger(lua, -1))
                                      : PyFloat_FromDouble(lua_tonumber(lua, -1));
    case LUA_TSTRING:
        return PyUnicode_FromString(lua_tostring(lua, -1));
    case LUA_TTABLE:
        if (!lua_getmetatable(lua, -1)) {
            return tuple_of(lua, new_handle);
        }
        lua_pop(lua, 1);
        return handle_of(lua, new_handle);
    default:
        return Py_NewRef(Py_None);
    }
}

static void close_state(PyObject *capsule)
{
    lua_close(PyCapsule_GetPointer(capsule, state_name));
}

static PyObject *open_state(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    // No query reads a user's file, so this stays empty.
    static struct files files;
    lua_State *lua = luaL_newstate();
    if (!lua) {
        return PyErr_NoMemory();
    }
    PyObject *capsule = NULL;
    luaL_openlibs(lua);
    files_install(lua, &files);
    lua_settop(lua, 0);
    if (!lua_checkstack(lua, 2 * DEEPEST_TABLE) ||
        luaL_dostring(lua, "return (require 'queries'), {}")) {
        PyErr_Format(PyExc_RuntimeError, "the generator did not start: %s", lua_tostring(lua, -1));
    } else {
        capsule = PyCapsule_New(lua, state_name, close_state);
    }
    if (!capsule) {
        lua_close(lua);
    }
    return capsule;
}

// ask(state, new_handle, (query, arguments...))
static PyObject *ask(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule = NULL;
    PyObject *new_handle = NULL;
    PyObject *call = NULL;
    lua_State *lua =
        PyArg_ParseTuple(arguments, "OOO!", &capsule, &new_handle, &PyTuple_Type, &call)
            ? PyCapsule_GetPointer(capsule, state_name)
            : NULL;
    if (!lua) {
        return NULL;
    }
    PyObject *answer = NULL;
    lua_pushvalue(lua, QUERIES);
    if (push(lua, call)) {
        if (lua_pcall(lua, 1, 1, 0) == LUA_OK) {
            answer = convert(lua, new_handle);
        } else {
            PyErr_SetString(PyExc_ValueError, lua_tostring(lua, -1));
        }
    }
    lua_settop(lua, HANDLES);
    return answer;
}

// NOLINTBEGIN(readability-identifier-naming): Python looks for this name.
PyMODINIT_FUNC PyInit__generator(void);

PyMODINIT_FUNC PyInit__generator(void)
{
    static PyMethodDef functions[] = {
        {"open_state", open_state, METH_NOARGS, NULL}, {"ask", ask, METH_VARARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kiln._generator",
                                     .m_size = -1, .m_methods = functions};
    return PyModule_Create(&definition);
}
// NOLINTEND(readability-identifier-naming)

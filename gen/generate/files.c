#include "generate/files.h"

#include "generate/constants.h"
#include "generate/default_value.h"
#include "generate/engines.h"
#include "generate/safetensors.h"

#include <errno.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 128 << 20 };

// Pushes a file's text, or else nil and the cause. Returns how many values that is.
static int push_file(lua_State *lua, struct files *files, const char *path)
{
    struct kiln_bytes text;
    if (kiln_file_read(path, MAX_FILE_BYTES, &text) != KILN_OK) {
        lua_pushnil(lua);
        lua_pushstring(lua, kiln_last_error());
        return 2;
    }
    buffer_add(&files->read, path, strlen(path) + 1);
    lua_pushlstring(lua, (const char *)text.data, text.size);
    free(text.data);
    return 1;
}

void files_push(lua_State *lua, struct files *files, const char *path)
{
    if (push_file(lua, files, path) == 2) {
        lua_error(lua);
    }
}

static int read_file(lua_State *lua)
{
    return push_file(lua, lua_touserdata(lua, lua_upvalueindex(1)), luaL_checkstring(lua, 1));
}

// With no links in it, or else nil and the cause.
static int real_path(lua_State *lua)
{
    char *real = realpath(luaL_checkstring(lua, 1), NULL);
    const int cause = errno;
    lua_pushstring(lua, real);
    lua_pushstring(lua, real ? NULL : strerror(cause));
    free(real);
    return 2;
}

static void push_tensor(lua_State *lua, const struct stored_tensor *tensor)
{
    lua_newtable(lua);
    lua_pushstring(lua, tensor->name);
    lua_setfield(lua, -2, "name");
    lua_pushstring(lua, tensor->problem);
    lua_setfield(lua, -2, "problem");
    lua_pushstring(lua, kiln_type_name(tensor->desc.type));
    lua_setfield(lua, -2, "type");
    lua_pushinteger(lua, (lua_Integer)tensor->offset);
    lua_setfield(lua, -2, "offset");
    lua_pushinteger(lua, (lua_Integer)tensor->size);
    lua_setfield(lua, -2, "size");
    lua_newtable(lua);
    for (int32_t axis = 0; axis < tensor->desc.rank; axis++) {
        lua_pushinteger(lua, tensor->desc.shape[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
    lua_setfield(lua, -2, "shape");
}

// A list of a safetensors file's tensors, or else nil and the cause.
static int read_weights(lua_State *lua)
{
    struct files *files = lua_touserdata(lua, lua_upvalueindex(1));
    const char *path = luaL_checkstring(lua, 1);
    struct stored_tensors tensors;
    buffer_add(&files->read, path, strlen(path) + 1);
    if (safetensors_read(path, &tensors) != KILN_OK) {
        safetensors_free(&tensors);
        lua_pushnil(lua);
        lua_pushstring(lua, kiln_last_error());
        return 2;
    }
    lua_newtable(lua);
    for (size_t at = 0; at < tensors.count; at++) {
        push_tensor(lua, &tensors.items[at]);
        lua_rawseti(lua, -2, (lua_Integer)at + 1);
    }
    safetensors_free(&tensors);
    return 1;
}

// The path of the user's replacement for a template, or null.
static const char *replacement_of(lua_State *lua, const struct files *files, const char *name)
{
    const char *path =
        files->templates ? lua_pushfstring(lua, "%s/%s", files->templates, name) : NULL;
    return path && access(path, F_OK) == 0 ? path : NULL;
}

static const struct embedded_file *find_embedded(const char *name)
{
    const struct embedded_file *file = embedded_files;
    while (file->name && strcmp(file->name, name) != 0) {
        file++;
    }
    return file->name ? file : NULL;
}

// Pushes a template's text, and its path for messages.
static int push_template(lua_State *lua, const char *name)
{
    struct files *files = lua_touserdata(lua, lua_upvalueindex(1));
    const char *path = replacement_of(lua, files, name);
    const struct embedded_file *file = find_embedded(name);
    if (path) {
        files_push(lua, files, path);
    } else if (file) {
        lua_pushstring(lua, (const char *)file->text);
        path = file->path;
    } else {
        return luaL_error(lua, "there is no template \"%s\"", name);
    }
    lua_pushstring(lua, path);
    return 2;
}

static int has_template(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    const struct files *files = lua_touserdata(lua, lua_upvalueindex(1));
    lua_pushboolean(lua, find_embedded(name) || replacement_of(lua, files, name));
    return 1;
}

static int read_template(lua_State *lua)
{
    return push_template(lua, luaL_checkstring(lua, 1));
}

static int list_templates(lua_State *lua)
{
    lua_newtable(lua);
    for (lua_Integer at = 0; embedded_files[at].name; at++) {
        lua_pushstring(lua, embedded_files[at].name);
        lua_rawseti(lua, -2, at + 1);
    }
    return 1;
}

static int search_module(lua_State *lua)
{
    push_template(
        lua, lua_pushfstring(lua, "%s.lua", luaL_gsub(lua, luaL_checkstring(lua, 1), ".", "/")));
    const char *text = lua_tostring(lua, -2);
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const char *chunk_name = lua_pushfstring(lua, "@%s", lua_tostring(lua, -1));
    return luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") == LUA_OK ? 1
                                                                                : lua_error(lua);
}

void files_install(lua_State *lua, struct files *files)
{
    static const luaL_Reg functions[] = {
        {"read_template", read_template},   {"has_template", has_template},
        {"list_templates", list_templates}, {"read_file", read_file},
        {"real_path", real_path},           {"read_weights", read_weights},
        {"rearranged", rearranged},         {"default_bits", default_bits},
        {"scalar_bits", scalar_bits},       {0}};
    lua_getglobal(lua, "package");
    lua_getfield(lua, -1, "loaded");
    lua_newtable(lua);
    lua_pushlightuserdata(lua, files);
    luaL_setfuncs(lua, functions, 1);
    engines_install(lua);
    lua_setfield(lua, -2, "host");

    lua_newtable(lua);
    lua_pushlightuserdata(lua, files);
    lua_pushcclosure(lua, search_module, 1);
    lua_rawseti(lua, -2, 1);
    lua_setfield(lua, -3, "searchers");
    lua_pop(lua, 2);
}

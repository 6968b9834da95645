#include "generate/files.h"

#include "generate/default_value.h"
#include "generate/engines.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 20 };

void files_push(lua_State *lua, struct files *files, const char *path)
{
    struct kiln_bytes text;
    if (kiln_file_read(path, MAX_FILE_BYTES, &text) != KILN_OK) {
        lua_pushstring(lua, kiln_last_error());
        lua_error(lua);
    }
    buffer_add(&files->read, path, strlen(path) + 1);
    lua_pushlstring(lua, (const char *)text.data, text.size);
    free(text.data);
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
    static const luaL_Reg functions[] = {{"read_template", read_template},
                                         {"has_template", has_template},
                                         {"list_templates", list_templates},
                                         {"default_bits", default_bits},
                                         {0}};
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

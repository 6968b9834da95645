#include "generate/generator.h"

#include "generate/dry_run.h"
#include "generate/limits.h"
#include "generate/records.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

static int call_generator(lua_State *lua)
{
    const int arguments = lua_gettop(lua);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "generator");
    lua_call(lua, 1, 1);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_gettable(lua, -2);
    lua_insert(lua, 1);
    lua_pop(lua, 1);
    lua_call(lua, arguments, 1);
    return 1;
}

static kiln_status call_protected(lua_State *lua, int arguments, int results)
{
    lua_insert(lua, -arguments - 1);
    return lua_pcall(lua, arguments, results, 0) == LUA_OK
               ? KILN_OK
               : KILN_INVALID("%s", luaL_tolstring(lua, -1, NULL));
}

kiln_status generator_call(struct generator *generator, const char *function, int arguments)
{
    lua_pushstring(generator->lua, function);
    lua_pushcclosure(generator->lua, call_generator, 1);
    return call_protected(generator->lua, arguments, 1);
}

static void push_file(lua_State *lua, struct files *files, const char *path)
{
    lua_newtable(lua);
    files_push(lua, files, path);
    lua_setfield(lua, -2, "text");
    lua_pushstring(lua, path);
    lua_setfield(lua, -2, "path");
}

// Leaves the arguments of generator.load: the manifest, the tuning files and the forced profile.
static int push_inputs(lua_State *lua)
{
    struct files *files = lua_touserdata(lua, 1);
    const struct generator_inputs *inputs = lua_touserdata(lua, 2);
    push_file(lua, files, inputs->manifest);
    lua_newtable(lua);
    for (size_t at = 0; at < inputs->tuning_count; at++) {
        push_file(lua, files, inputs->tuning[at]);
        lua_rawseti(lua, -2, (lua_Integer)at + 1);
    }
    if (inputs->profile && strpbrk(inputs->profile, "/.")) {
        push_file(lua, files, inputs->profile);
    } else {
        lua_pushstring(lua, inputs->profile);
    }
    return 3;
}

kiln_status generator_open(struct generator *generator, const struct generator_inputs *inputs)
{
    lua_State *lua = limited_state_new();
    *generator = (struct generator){.lua = lua, .files = {.templates = inputs->templates}};
    luaL_openlibs(lua);
    files_install(lua, &generator->files);
    limits_install(lua);
    lua_pushlightuserdata(lua, &generator->files);
    lua_pushlightuserdata(lua, (void *)inputs);
    lua_pushcfunction(lua, push_inputs);
    KILN_TRY(call_protected(lua, 2, 3));
    limits_begin(lua, inputs->manifest);
    const kiln_status status = generator_call(generator, "load", 3);
    limits_end(lua);
    KILN_TRY(status);
    KILN_TRY(generator_call(generator, "catalog", 0));
    KILN_TRY(read_catalog(lua, &generator->source));
    lua_settop(lua, 0);
    return dry_run_pipelines(generator, inputs->manifest);
}

void generator_close(struct generator *generator)
{
    if (generator->lua) {
        lua_close(generator->lua);
    }
    free(generator->files.read.data);
    builder_free(&generator->source);
}

kiln_status generator_expand(struct generator *generator, uint32_t target, const char *located,
                             struct builder *builder, uint32_t own_target)
{
    lua_State *lua = generator->lua;
    lua_pushinteger(lua, target);
    lua_pushstring(lua, located);
    KILN_TRY(generator_call(generator, "programs", 2));
    read_programs(lua, builder, own_target);
    lua_pop(lua, 1);
    return KILN_OK;
}

#include "generate/generator.h"

#include "generate/limits.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

// The largest global size at which PoCL uses its prebuilt variant. It suits other drivers too.
enum { MAX_GLOBAL = 65534 };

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

// Fills a record from the fields of the table on top of the stack, which keeps its strings alive.
static void read_record(lua_State *lua, enum kiln_table_id table, void *record)
{
    const struct kiln_schema *schema = &kiln_schemas[table];
    for (size_t at = 0; at < schema->field_count; at++) {
        void *field = (char *)record + schema->fields[at].offset;
        const int type = lua_getfield(lua, -1, schema->fields[at].name);
        const uint64_t number =
            (uint64_t)(type == LUA_TBOOLEAN ? lua_toboolean(lua, -1) : lua_tointeger(lua, -1));
        if (schema->fields[at].type == KILN_FIELD_TEXT) {
            *(const char **)field = lua_tostring(lua, -1);
        } else if (schema->fields[at].type == KILN_FIELD_U64) {
            *(uint64_t *)field = number;
        } else {
            *(uint32_t *)field = (uint32_t)number;
        }
        lua_pop(lua, 1);
    }
}

static void read_catalog(lua_State *lua, struct draft *draft)
{
    static const char *const names[] = {"ops", "signatures", "params", "targets", "keys"};
    for (size_t table = 0; table < KILN_COUNT(names); table++) {
        void *record = allocate_zeroed(1, kiln_schemas[table].record_size);
        lua_getfield(lua, -1, names[table]);
        for (lua_Integer at = 1; lua_rawgeti(lua, -1, at) != LUA_TNIL; at++, lua_pop(lua, 1)) {
            read_record(lua, (enum kiln_table_id)table, record);
            draft_add(draft, (enum kiln_table_id)table, record);
        }
        lua_pop(lua, 2);
        free(record);
    }
}

void generator_read_programs(lua_State *lua, struct draft *draft, uint32_t target)
{
    for (lua_Integer at = 1; lua_rawgeti(lua, -1, at) != LUA_TNIL; at++, lua_pop(lua, 1)) {
        struct kiln_program program;
        struct kiln_bytes source;
        read_record(lua, KILN_PROGRAMS, &program);
        lua_getfield(lua, -1, "source");
        source.data = (uint8_t *)lua_tolstring(lua, -1, &source.size);
        const struct kiln_blob blob = plain_blob(KILN_BLOB_SOURCE, source);
        program.target = target;
        program.blob = draft_add_blob(draft, &blob, source.data);
        program.max_global = MAX_GLOBAL;
        const uint32_t index = draft_add(draft, KILN_PROGRAMS, &program);
        lua_getfield(lua, -2, "kernels");
        for (lua_Integer member = 1; lua_rawgeti(lua, -1, member) != LUA_TNIL;
             member++, lua_pop(lua, 1)) {
            struct kiln_kernel kernel;
            read_record(lua, KILN_KERNELS, &kernel);
            kernel.target = target;
            kernel.program = index;
            draft_add(draft, KILN_KERNELS, &kernel);
        }
        lua_pop(lua, 3);
    }
    lua_pop(lua, 1);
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
    lua_pushlightuserdata(lua, &generator->files);
    lua_pushlightuserdata(lua, (void *)inputs);
    lua_pushcfunction(lua, push_inputs);
    KILN_TRY(call_protected(lua, 2, 3));
    limits_begin(lua, inputs->manifest);
    const kiln_status status = generator_call(generator, "load", 3);
    limits_end(lua);
    KILN_TRY(status);
    KILN_TRY(generator_call(generator, "catalog", 0));
    read_catalog(lua, &generator->source);
    lua_settop(lua, 0);
    return KILN_OK;
}

void generator_close(struct generator *generator)
{
    if (generator->lua) {
        lua_close(generator->lua);
    }
    free(generator->files.read.data);
    draft_free(&generator->source);
}

kiln_status generator_expand(struct generator *generator, uint32_t target, const char *located,
                             struct draft *draft, uint32_t own_target)
{
    lua_State *lua = generator->lua;
    lua_pushinteger(lua, target);
    lua_pushstring(lua, located);
    KILN_TRY(generator_call(generator, "programs", 2));
    generator_read_programs(lua, draft, own_target);
    lua_pop(lua, 1);
    return KILN_OK;
}

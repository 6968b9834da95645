#include "generate/records.h"

#include "generate/constants.h"

#include <stdlib.h>
#include <string.h>

// The largest global size at which PoCL uses its prebuilt variant. It suits other drivers too.
enum { MAX_GLOBAL = 65534 };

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

// Adds the records of a list, which is a field of the table on top of the stack.
static void read_table(lua_State *lua, const char *name, enum kiln_table_id table,
                       struct builder *builder)
{
    void *record = allocate_zeroed(1, kiln_schemas[table].record_size);
    lua_getfield(lua, -1, name);
    for (lua_Integer at = 1; lua_rawgeti(lua, -1, at) != LUA_TNIL; at++, lua_pop(lua, 1)) {
        read_record(lua, table, record);
        builder_add(builder, table, record);
    }
    lua_pop(lua, 2);
    free(record);
}

static kiln_status read_pipeline(lua_State *lua, struct builder *builder)
{
    static const char *const parts[] = {"ports", "sizes", "nodes", "attributes", "items"};
    const uint32_t *counts = builder->catalog.count + KILN_PORTS;
    struct kiln_pipeline_record record;
    read_record(lua, KILN_PIPELINES, &record);
    memcpy(record.first, counts, sizeof record.first);
    for (size_t part = 0; part < KILN_COUNT(parts); part++) {
        read_table(lua, parts[part], (enum kiln_table_id)(KILN_PORTS + part), builder);
    }
    lua_getfield(lua, -1, "pieces");
    KILN_TRY(read_pieces(lua, builder));
    lua_pop(lua, 1);
    for (size_t part = 0; part < KILN_PART_COUNT; part++) {
        record.count[part] = counts[part] - record.first[part];
    }
    builder_add(builder, KILN_PIPELINES, &record);
    return KILN_OK;
}

kiln_status read_catalog(lua_State *lua, struct builder *builder)
{
    static const char *const names[] = {"ops", "signatures", "params", "targets", "keys"};
    for (size_t table = 0; table < KILN_COUNT(names); table++) {
        read_table(lua, names[table], (enum kiln_table_id)table, builder);
    }
    lua_getfield(lua, -1, "pipelines");
    for (lua_Integer at = 1; lua_rawgeti(lua, -1, at) != LUA_TNIL; at++, lua_pop(lua, 1)) {
        KILN_TRY(read_pipeline(lua, builder));
    }
    lua_pop(lua, 2);
    return KILN_OK;
}

// The kernel on top of the stack has its `costs` by their numbers.
static void read_costs(lua_State *lua, struct kiln_kernel *kernel)
{
    lua_getfield(lua, -1, "costs");
    for (int cost = 0; cost < KILN_COST_COUNT; cost++) {
        lua_rawgeti(lua, -1, cost);
        kernel->costs[cost] = (uint32_t)lua_tointeger(lua, -1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

void read_programs(lua_State *lua, struct builder *builder, uint32_t target)
{
    for (lua_Integer at = 1; lua_rawgeti(lua, -1, at) != LUA_TNIL; at++, lua_pop(lua, 1)) {
        struct kiln_program program;
        struct kiln_bytes source;
        read_record(lua, KILN_PROGRAMS, &program);
        lua_getfield(lua, -1, "source");
        source.data = (uint8_t *)lua_tolstring(lua, -1, &source.size);
        const struct kiln_blob blob = plain_blob(KILN_BLOB_SOURCE, source);
        program.target = target;
        program.blob = builder_add_blob(builder, &blob, source.data);
        program.max_global = MAX_GLOBAL;
        const uint32_t index = builder_add(builder, KILN_PROGRAMS, &program);
        lua_getfield(lua, -2, "kernels");
        for (lua_Integer member = 1; lua_rawgeti(lua, -1, member) != LUA_TNIL;
             member++, lua_pop(lua, 1)) {
            struct kiln_kernel kernel;
            read_record(lua, KILN_KERNELS, &kernel);
            read_costs(lua, &kernel);
            kernel.target = target;
            kernel.program = index;
            builder_add(builder, KILN_KERNELS, &kernel);
        }
        lua_pop(lua, 3);
    }
    lua_pop(lua, 1);
}

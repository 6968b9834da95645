// Reads the records that the Lua generator makes into a builder.
#ifndef KILN_GEN_RECORDS_H
#define KILN_GEN_RECORDS_H

#include "bundle/builder.h"

#include <lua.h>

// Each reads the value on top of the stack.

// What gen/lua/catalog.lua gives, with the pipelines. It reads their weights from their files.
kiln_status read_catalog(lua_State *lua, struct builder *builder);

// A list of programs.
void read_programs(lua_State *lua, struct builder *builder, uint32_t target);

#endif

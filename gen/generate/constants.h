// Reads the constants that gen/lua/graph/nodes.lua describes.
#ifndef KILN_GEN_CONSTANTS_H
#define KILN_GEN_CONSTANTS_H

#include "bundle/builder.h"

#include <lua.h>

// These read the table on top of the stack. A list has room for KILN_MAX_RANK numbers.
int64_t integer_field(lua_State *lua, const char *name);
int32_t list_field(lua_State *lua, const char *name, int64_t *list);

// rearranged(bytes, arrangement) gives the bytes of the new constant.
int rearranged(lua_State *lua);

// Adds the list of pieces on top of the stack. Those in files are read for their checksums.
kiln_status read_pieces(lua_State *lua, struct builder *builder);

#endif

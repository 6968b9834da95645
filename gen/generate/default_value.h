// Reads the DEFAULT of a manifest's parameter, "TYPE name = DEFAULT".
#ifndef KILN_GEN_DEFAULT_VALUE_H
#define KILN_GEN_DEFAULT_VALUE_H

#include <lua.h>

// host.default_bits(text, type) gives the bits that a kernel takes, or nil and the reason.
int default_bits(lua_State *lua);

// scalar_bits(number, type's id): the bits that store a Lua number, or nil if the type cannot.
int scalar_bits(lua_State *lua);

#endif

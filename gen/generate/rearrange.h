// Packs a constant's elements in another order, at build time.
#ifndef KILN_GEN_REARRANGE_H
#define KILN_GEN_REARRANGE_H

#include <lua.h>

// rearranged(node) gives the bytes of a constant that has a `source`, as gen/lua/pipeline/nodes.lua
// describes it. What its shape has beyond its extents is 0.
int rearranged(lua_State *lua);

#endif

// A Lua state whose time and memory can be limited while users' files run.
#ifndef KILN_GEN_LIMITS_H
#define KILN_GEN_LIMITS_H

#include <lua.h>

lua_State *limited_state_new(void);

// Adds the functions that gen/lua/budget.lua calls to the module `host`.
void limits_install(lua_State *lua);

// `path` is blamed if the time runs out where no line is known.
void limits_begin(lua_State *lua, const char *path);
void limits_end(lua_State *lua);

#endif

// Shows the runtime's engines to the generator, so that their names and numbers are stated once.
#ifndef KILN_GEN_ENGINES_H
#define KILN_GEN_ENGINES_H

#include <lua.h>

// Adds the runtime's engines, helper functions and limits to the table on top of the stack.
void engines_install(lua_State *lua);

#endif

// Shows the runtime's engines to the generator, so that their names and numbers are stated once.
#ifndef KILN_GEN_ENGINES_H
#define KILN_GEN_ENGINES_H

#include <lua.h>

// Adds `engines()`, `kernel_name()` and `max_operands` to the table on top of the stack.
void engines_install(lua_State *lua);

#endif

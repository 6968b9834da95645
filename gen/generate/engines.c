#include "generate/engines.h"

#include "engines/table.h"
#include "recipe/planner.h"

#include <lauxlib.h>

_Static_assert(KILN_MAX_INPUTS == KILN_MAX_PARAMS, "one limit serves both in the generator");

// Sets strategies[name].cpu, .gpu or both. The table of strategies is on top of the stack.
static void add_strategy(lua_State *lua, const struct kiln_strategy *strategy)
{
    luaL_getsubtable(lua, -1, strategy->name);
    for (enum kiln_algorithm kind = KILN_FOR_CPU; kind <= KILN_FOR_GPU; kind++) {
        if (strategy->algorithm == KILN_FOR_ANY || strategy->algorithm == kind) {
            lua_newtable(lua);
            lua_pushinteger(lua, strategy->revision);
            lua_setfield(lua, -2, "revision");
            lua_pushboolean(lua, strategy->always);
            lua_setfield(lua, -2, "always");
            lua_setfield(lua, -2, kind == KILN_FOR_CPU ? "cpu" : "gpu");
        }
    }
    lua_pop(lua, 1);
}

// The engine's table is on top of the stack.
static void add_rules(lua_State *lua, const struct kiln_op_rules *rules)
{
    luaL_getsubtable(lua, -1, "rules");
    luaL_getsubtable(lua, -1, rules->name);
    lua_pushinteger(lua, rules->number);
    lua_setfield(lua, -2, "number");
    lua_pushstring(lua, rules->listed_by);
    lua_setfield(lua, -2, "listed_by");
    lua_pop(lua, 2);

    luaL_getsubtable(lua, -1, "strategies");
    for (const struct kiln_strategy *const *strategy = rules->strategies; *strategy; strategy++) {
        add_strategy(lua, *strategy);
    }
    lua_pop(lua, 1);
}

static int list_engines(lua_State *lua)
{
    lua_newtable(lua);
    for (lua_Integer at = 0; kiln_engines[at]; at++) {
        const struct kiln_engine *engine = kiln_engines[at];
        lua_newtable(lua);
        lua_pushstring(lua, engine->name);
        lua_setfield(lua, -2, "name");
        for (size_t rules = 0; rules < engine->rule_count; rules++) {
            add_rules(lua, &engine->rules[rules]);
        }
        lua_rawseti(lua, -2, at + 1);
    }
    return 1;
}

// kernel_name(family, strategy, variant, revision)
static int kernel_name(lua_State *lua)
{
    size_t length = 0;
    const char *family = luaL_checklstring(lua, 1, &length);
    luaL_argcheck(lua, length <= KILN_MAX_NAME, 1, "the name is too long");
    lua_pushstring(lua, kiln_kernel_name(family, luaL_checkstring(lua, 2),
                                         (int)luaL_checkinteger(lua, 3),
                                         (uint32_t)luaL_checkinteger(lua, 4))
                            .text);
    return 1;
}

void engines_install(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"engines", list_engines}, {"kernel_name", kernel_name}, {0}};
    luaL_setfuncs(lua, functions, 0);
    lua_pushinteger(lua, KILN_MAX_INPUTS);
    lua_setfield(lua, -2, "max_operands");
}

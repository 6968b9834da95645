#include "generate/engines.h"

#include "base/hash.h"
#include "engines/table.h"
#include "pipeline/pipeline.h"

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

static void push_option(lua_State *lua, const struct kiln_option *option)
{
    static const char *const kinds[] = {
        [KILN_OPTION_FLAG] = "flag",       [KILN_OPTION_WORD] = "word",
        [KILN_OPTION_AXES] = "axes",       [KILN_OPTION_SIZES] = "sizes",
        [KILN_OPTION_RATIO] = "ratio",     [KILN_OPTION_NUMBERS] = "numbers",
        [KILN_OPTION_ELEMENT] = "element",
    };
    lua_newtable(lua);
    lua_pushstring(lua, option->name);
    lua_setfield(lua, -2, "name");
    lua_pushstring(lua, kinds[option->kind]);
    lua_setfield(lua, -2, "kind");
    lua_pushstring(lua, option->usual);
    lua_setfield(lua, -2, "usual");
    lua_newtable(lua);
    for (lua_Integer at = 0; option->words && option->words[at]; at++) {
        lua_pushstring(lua, option->words[at]);
        lua_rawseti(lua, -2, at + 1);
    }
    lua_setfield(lua, -2, "words");
}

// options_of(the number of an op's rules, whether it takes a scale, its number of inputs)
static int options_of(lua_State *lua)
{
    const struct kiln_op_record op = {.engine = (uint32_t)luaL_checkinteger(lua, 1),
                                      .scaled = (uint32_t)lua_toboolean(lua, 2)};
    const struct kiln_option *rows = kiln_rules_of(&op, (size_t)luaL_checkinteger(lua, 3))->options;
    lua_newtable(lua);
    for (lua_Integer at = 0; rows && rows[at].name; at++) {
        push_option(lua, &rows[at]);
        lua_rawseti(lua, -2, at + 1);
    }
    return 1;
}

// Its numerator and denominator, or nothing.
static int fraction_of(lua_State *lua)
{
    int64_t terms[2];
    const bool exists = kiln_fraction_of(luaL_checknumber(lua, 1), terms);
    lua_pushinteger(lua, terms[0]);
    lua_pushinteger(lua, terms[1]);
    return exists ? 2 : 0;
}

static int checksum(lua_State *lua)
{
    size_t length = 0;
    const char *text = luaL_checklstring(lua, 1, &length);
    lua_pushinteger(lua, (lua_Integer)kiln_checksum(text, length));
    return 1;
}

void engines_install(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"engines", list_engines},  {"kernel_name", kernel_name},
                                         {"options_of", options_of}, {"fraction_of", fraction_of},
                                         {"checksum", checksum},     {0}};
    static const struct {
        const char *name;
        lua_Integer value;
    } limits[] = {{"max_operands", KILN_MAX_INPUTS},
                  {"max_ports", KILN_MAX_PORTS},
                  {"max_rank", KILN_MAX_RANK},
                  {"max_nodes", KILN_MAX_NODES},
                  {"piece_bytes", KILN_PIECE_BYTES}};
    luaL_setfuncs(lua, functions, 0);
    for (size_t at = 0; at < KILN_COUNT(limits); at++) {
        lua_pushinteger(lua, limits[at].value);
        lua_setfield(lua, -2, limits[at].name);
    }
}

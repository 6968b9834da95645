#include "generate/default_value.h"

#include "shape/type.h"
#include "support/number.h"

#include <lauxlib.h>
#include <math.h>

// Whether a finite number was written, and became infinite or lost what an integer must keep.
static bool is_spoiled(struct number number, kiln_type type)
{
    if (!number.is_rounded) {
        return false;
    }
    const double real = number.value.as.real;
    return type == KILN_F64 ? isinf(real) : type != KILN_F32 || isinf((float)real);
}

int default_bits(lua_State *lua)
{
    const char *text = luaL_checkstring(lua, 1);
    const kiln_type type = (kiln_type)luaL_checkinteger(lua, 2);
    struct number number;
    uint64_t bits = 0;
    lua_pushnil(lua);
    if (!number_parse(text, &number)) {
        lua_pushfstring(
            lua, "the default \"%s\" is not a number, such as 3, -0.5, 1/255, 0xff, inf or true",
            text);
        return 2;
    }
    if (is_spoiled(number, type) || kiln_scalar_bits(number.value, type, "", &bits) != KILN_OK) {
        lua_pushfstring(lua, "%s cannot hold the default \"%s\"", kiln_type_name(type), text);
        return 2;
    }
    lua_pushinteger(lua, (lua_Integer)bits);
    return 1;
}

int scalar_bits(lua_State *lua)
{
    const kiln_scalar value = lua_isinteger(lua, 1) ? kiln_int(lua_tointeger(lua, 1))
                                                    : kiln_real(luaL_checknumber(lua, 1));
    uint64_t bits = 0;
    if (kiln_scalar_bits(value, (kiln_type)luaL_checkinteger(lua, 2), "", &bits) != KILN_OK) {
        return 0;
    }
    lua_pushinteger(lua, (lua_Integer)bits);
    return 1;
}

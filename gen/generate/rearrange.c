#include "generate/rearrange.h"

#include "generate/records.h"
#include "op/reference.h"

#include <lauxlib.h>
#include <stdlib.h>

static int32_t read_list(lua_State *lua, const char *name, int64_t *list)
{
    int32_t count = 0;
    lua_getfield(lua, 1, name);
    for (; lua_rawgeti(lua, -1, count + 1) != LUA_TNIL && count < KILN_MAX_RANK; lua_pop(lua, 1)) {
        list[count++] = lua_tointeger(lua, -1);
    }
    lua_pop(lua, 2);
    return count;
}

int rearranged(lua_State *lua)
{
    int64_t shape[KILN_MAX_RANK] = {0};
    int64_t extents[KILN_MAX_RANK] = {0};
    int64_t strides[KILN_MAX_RANK] = {0};
    int64_t index[KILN_MAX_RANK] = {0};
    const int32_t last = read_list(lua, "shape", shape) - 1;
    luaL_argcheck(lua, last >= 0, 1, "it has no axis");
    read_list(lua, "extents", extents);
    read_list(lua, "strides", strides);
    lua_getfield(lua, 1, "type");
    lua_getfield(lua, -1, "size");
    const size_t size = (size_t)lua_tointeger(lua, -1);
    size_t total = size;
    for (int32_t axis = 0; axis <= last; axis++) {
        total *= (size_t)shape[axis];
    }
    struct kiln_bytes source;
    lua_getfield(lua, 1, "source");
    if (read_constant_bytes(lua, &source) != KILN_OK) {
        free(source.data);
        return luaL_error(lua, "%s", kiln_last_error());
    }
    luaL_Buffer result;
    char *row = memset(luaL_buffinitsize(lua, &result, total), 0, total);
    do {
        int64_t first = 0;
        for (int32_t axis = 0; axis < last; axis++) {
            first += index[axis] * strides[axis];
        }
        for (int64_t at = 0; at < extents[last]; at++) {
            memcpy(row + (size_t)at * size,
                   source.data + (size_t)(first + at * strides[last]) * size, size);
        }
        row += (size_t)shape[last] * size;
    } while (kiln_next_index(last, extents, index));
    free(source.data);
    luaL_pushresultsize(&result, total);
    return 1;
}

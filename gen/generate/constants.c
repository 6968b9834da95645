#include "generate/constants.h"

#include <lauxlib.h>

int64_t integer_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, -1, name);
    const int64_t value = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return value;
}

// The table keeps it alive.
static const char *text_field(lua_State *lua, const char *name, size_t *length)
{
    lua_getfield(lua, -1, name);
    const char *text = lua_tolstring(lua, -1, length);
    lua_pop(lua, 1);
    return text;
}

int32_t list_field(lua_State *lua, const char *name, int64_t *list)
{
    int32_t count = 0;
    lua_getfield(lua, -1, name);
    for (; lua_rawgeti(lua, -1, count + 1) != LUA_TNIL && count < KILN_MAX_RANK; lua_pop(lua, 1)) {
        list[count++] = lua_tointeger(lua, -1);
    }
    lua_pop(lua, 2);
    return count;
}

static struct arrangement read_arrangement(lua_State *lua)
{
    struct arrangement arrangement = {.row_elements = integer_field(lua, "row_elements"),
                                      .element_size = (size_t)integer_field(lua, "element_size")};
    arrangement.rank = list_field(lua, "shape", arrangement.shape);
    list_field(lua, "strides", arrangement.strides);
    return arrangement;
}

int rearranged(lua_State *lua)
{
    const uint8_t *source = (const uint8_t *)luaL_checkstring(lua, 1);
    const struct arrangement arrangement = read_arrangement(lua);
    luaL_argcheck(lua, arrangement.rank > 0, 2, "it has no axis");
    const size_t size = (size_t)arranged_size(&arrangement);
    luaL_Buffer result;
    rearrange(&arrangement, (struct byte_range){0, size}, source,
              (uint8_t *)luaL_buffinitsize(lua, &result, size));
    luaL_pushresultsize(&result, size);
    return 1;
}

static struct piece_source read_source(lua_State *lua)
{
    struct piece_source source = {
        .part = {(uint64_t)integer_field(lua, "offset"), (uint64_t)integer_field(lua, "size")}};
    if (lua_getfield(lua, -1, "file") == LUA_TTABLE) {
        source.path = text_field(lua, "path", NULL);
        source.offset = (uint64_t)integer_field(lua, "offset");
        source.arrangement = read_arrangement(lua);
    } else {
        source.path = lua_tostring(lua, -1);
    }
    lua_pop(lua, 1);
    return source;
}

static kiln_status read_piece(lua_State *lua, struct piece_reader *reader, struct builder *builder)
{
    struct kiln_bytes bytes;
    struct kiln_piece piece;
    bytes.data = (uint8_t *)text_field(lua, "bytes", &bytes.size);
    if (bytes.data) {
        const struct kiln_blob blob = plain_blob(KILN_BLOB_WEIGHTS, bytes);
        piece.blob = builder_add_blob(builder, &blob, bytes.data);
    } else {
        const struct piece_source source = read_source(lua);
        KILN_TRY(piece_read(reader, &source, &bytes));
        piece.blob = builder_refer_to_piece(builder, &source, bytes);
    }
    builder_add(builder, KILN_PIECES, &piece);
    return KILN_OK;
}

kiln_status read_pieces(lua_State *lua, struct builder *builder)
{
    struct piece_reader reader = {0};
    kiln_status status = KILN_OK;
    const lua_Integer count = (lua_Integer)lua_rawlen(lua, -1);
    for (lua_Integer at = 1; status == KILN_OK && at <= count; at++) {
        lua_rawgeti(lua, -1, at);
        status = read_piece(lua, &reader, builder);
        lua_pop(lua, 1);
    }
    piece_reader_free(&reader);
    return status;
}

#include "npy/npy.h"

#include "base/numbers.h"
#include "base/object.h"
#include "shape/geometry.h"

#include <ctype.h>
#include <inttypes.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = 6, ALIGNMENT = 64 };

static const char *const codes[] = {
    [KILN_BOOL] = "b1", [KILN_U8] = "u1",  [KILN_I8] = "i1",  [KILN_U16] = "u2", [KILN_I16] = "i2",
    [KILN_U32] = "u4",  [KILN_I32] = "i4", [KILN_U64] = "u8", [KILN_I64] = "i8", [KILN_F16] = "f2",
    [KILN_BF16] = "V2", [KILN_F32] = "f4", [KILN_F64] = "f8", [KILN_C64] = "c8",
};

// The header is a Python dict literal. This walks the few forms that it can take.
struct cursor {
    const char *at;
    const char *end;
};

static bool accept(struct cursor *text, const char *token)
{
    while (text->at < text->end && isspace((unsigned char)*text->at)) {
        text->at++;
    }
    const size_t length = strlen(token);
    const bool found =
        (size_t)(text->end - text->at) >= length && memcmp(text->at, token, length) == 0;
    text->at += found ? length : 0;
    return found;
}

// Long strings are cut to fit.
static bool accept_string(struct cursor *text, char *value, size_t capacity)
{
    if (!accept(text, "'") && !accept(text, "\"")) {
        return false;
    }
    const char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    size_t length = 0;
    for (; close && text->at < close; text->at++) {
        value[length] = isprint((unsigned char)*text->at) ? *text->at : '?';
        length += length + 1 < capacity;
    }
    value[length] = 0;
    text->at += close != NULL;
    return close;
}

static kiln_status malformed(void)
{
    return KILN_INVALID("its header is malformed");
}

static kiln_status read_descr(struct cursor *text, struct npy *array, bool *big_endian)
{
    char descr[24];
    if (accept(text, "[") || accept(text, "(")) {
        return KILN_INVALID("it is a record array; save each field as an array of its own");
    }
    if (!accept_string(text, descr, sizeof descr)) {
        return malformed();
    }
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    *big_endian = *descr == '>';
    for (size_t type = 1; type < KILN_COUNT(codes); type++) {
        if (strcmp(code, codes[type]) == 0) {
            array->desc.type = (kiln_type)type;
            return KILN_OK;
        }
    }
    if (*code == 'O') {
        return KILN_INVALID("it is an object array, which only Python can read; save numbers");
    }
    return KILN_INVALID(
        "its dtype '%s' is not one of Kiln's: bool, integers, float16 to float64, complex64",
        descr);
}

static kiln_status read_shape(struct cursor *text, kiln_desc *desc)
{
    if (!accept(text, "(")) {
        return malformed();
    }
    for (desc->rank = 0; !accept(text, ")"); desc->rank++) {
        int64_t extent = 0;
        const char *first = text->at;
        for (; text->at < text->end && isdigit((unsigned char)*text->at); text->at++) {
            extent = kiln_min(extent, INT64_MAX / 16) * 10 + (*text->at - '0');
        }
        if (text->at == first) {
            return malformed();
        }
        if (desc->rank == KILN_MAX_RANK) {
            return KILN_INVALID("it has more than %d axes", KILN_MAX_RANK);
        }
        desc->shape[desc->rank] = extent;
        accept(text, "L"); // Python 2 wrote long integers so.
        accept(text, ",");
    }
    return KILN_OK;
}

static kiln_status read_header(struct cursor text, struct npy *array, bool *big_endian)
{
    enum { DESCR = 1, SHAPE = 2, ORDER = 4 };
    int seen = 0;
    if (!accept(&text, "{")) {
        return malformed();
    }
    while (!accept(&text, "}")) {
        char key[24];
        if (!accept_string(&text, key, sizeof key) || !accept(&text, ":")) {
            return malformed();
        }
        if (strcmp(key, "descr") == 0) {
            KILN_TRY(read_descr(&text, array, big_endian));
            seen |= DESCR;
        } else if (strcmp(key, "shape") == 0) {
            KILN_TRY(read_shape(&text, &array->desc));
            seen |= SHAPE;
        } else {
            array->fortran_order = accept(&text, "True");
            if (strcmp(key, "fortran_order") != 0 ||
                (!array->fortran_order && !accept(&text, "False"))) {
                return malformed();
            }
            seen |= ORDER;
        }
        accept(&text, ",");
    }
    return seen == (DESCR | SHAPE | ORDER)
               ? KILN_OK
               : KILN_INVALID("its header lacks descr, shape or fortran_order");
}

static void swap_bytes(struct kiln_bytes elements, size_t width)
{
    for (size_t first = 0; first < elements.size; first += width) {
        for (size_t low = first, high = first + width - 1; low < high; low++, high--) {
            const uint8_t byte = elements.data[low];
            elements.data[low] = elements.data[high];
            elements.data[high] = byte;
        }
    }
}

static kiln_status find_header(struct kiln_bytes file, struct cursor *header)
{
    if (file.size == 0) {
        return KILN_INVALID("it is empty");
    }
    if (!npy_may_begin(file)) {
        const bool zip = file.size > 2 && memcmp(file.data, "PK", 2) == 0;
        return KILN_INVALID("it is %s",
                            zip ? "a zip archive, such as .npz; save one array with numpy.save"
                                : "not a .npy file");
    }
    const int version = file.size > MAGIC_SIZE ? file.data[MAGIC_SIZE] : 1;
    if (version < 1 || version > 3) {
        return KILN_INVALID("it has .npy version %d; Kiln reads versions 1 to 3", version);
    }
    const int length_size = version == 1 ? 2 : 4;
    const size_t start = MAGIC_SIZE + 2 + (size_t)length_size;
    const uint64_t length =
        file.size < start ? 0 : kiln_load_le(file.data + MAGIC_SIZE + 2, length_size);
    if (file.size < start || length > file.size - start) {
        return KILN_INVALID("it is truncated in its header");
    }
    *header =
        (struct cursor){(const char *)file.data + start, (const char *)file.data + start + length};
    return KILN_OK;
}

kiln_status npy_parse(struct kiln_bytes file, struct npy *array)
{
    struct cursor header = {0};
    struct kiln_geometry geometry;
    bool big_endian = false;
    *array = (struct npy){.desc = kiln_desc_make(KILN_NO_TYPE, 0, NULL)};
    KILN_TRY(find_header(file, &header));
    KILN_TRY(read_header(header, array, &big_endian));
    KILN_TRY(kiln_geometry_from(&array->desc, &geometry));
    const size_t start = (size_t)((const uint8_t *)header.end - file.data);
    if (file.size - start != geometry.layout.bytes) {
        return KILN_INVALID("it %s: shape %s needs %" PRIu64 " bytes of data, but there are %zu",
                            file.size - start < geometry.layout.bytes
                                ? "is truncated"
                                : "holds more than one array, or is damaged",
                            KILN_SHAPE(array->desc), geometry.layout.bytes, file.size - start);
    }
    array->elements = (struct kiln_bytes){file.data + start, file.size - start};
    if (big_endian) {
        swap_bytes(array->elements,
                   array->desc.type == KILN_C64 ? 4 : (size_t)geometry.element_size);
    }
    return KILN_OK;
}

kiln_type npy_stored_type(kiln_type type)
{
    switch (type) {
    case KILN_BF16:
        return KILN_U16;
    case KILN_QU8:
        return KILN_U8;
    case KILN_QI8:
        return KILN_I8;
    case KILN_QI16:
        return KILN_I16;
    default:
        return type;
    }
}

bool npy_may_begin(struct kiln_bytes start)
{
    return memcmp(start.data, MAGIC, (size_t)kiln_min((int64_t)start.size, MAGIC_SIZE)) == 0;
}

size_t npy_write_header(const kiln_desc *desc, char header[NPY_HEADER_BYTES])
{
    enum { PREFIX = MAGIC_SIZE + 4 };
    memcpy(header, MAGIC "\x01", sizeof MAGIC "\x01");
    struct kiln_text text = {header, NPY_HEADER_BYTES, PREFIX};
    kiln_text_add(&text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                  kiln_type_size(desc->type) == 1 ? '|' : '<', codes[npy_stored_type(desc->type)]);
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        kiln_text_add(&text, "%s%" PRId64, axis ? ", " : "", desc->shape[axis]);
    }
    kiln_text_add(&text, "%s), }", desc->rank == 1 ? "," : "");
    kiln_text_add(&text, "%*s\n", (int)(ALIGNMENT - 1 - text.length % ALIGNMENT), "");
    kiln_store_le((uint8_t *)header + PREFIX - 2, 2, text.length - PREFIX);
    return text.length;
}

#include "generate/safetensors.h"

#include "base/numbers.h"
#include "base/object.h"
#include "shape/geometry.h"
#include "support/memory.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 128 << 20 };

static kiln_type type_named(const char *name)
{
    const kiln_type type = kiln_type_from_name(name);
    return kiln_type_is_quantised(type) ? KILN_NO_TYPE : type;
}

// JSON's numbers are exact up to 2^53.
static bool read_count(const cJSON *number, uint64_t *count)
{
    const double value = cJSON_IsNumber(number) ? number->valuedouble : -1;
    *count = value >= 0 && value <= 0x1p53 ? (uint64_t)value : 0;
    return (double)*count == value;
}

static kiln_status read_shape(const cJSON *shape, struct stored_tensor *tensor)
{
    for (const cJSON *extent = shape->child; extent; extent = extent->next) {
        uint64_t count = 0;
        if (!read_count(extent, &count)) {
            return KILN_INVALID("the shape of \"%s\" is not a list of sizes", tensor->name);
        }
        if (tensor->desc.rank == KILN_MAX_RANK) {
            tensor->problem = "has more than 8 axes";
        } else {
            tensor->desc.shape[tensor->desc.rank++] = (int64_t)count;
        }
    }
    struct kiln_geometry geometry;
    if (!tensor->problem && (kiln_geometry_from(&tensor->desc, &geometry) != KILN_OK ||
                             geometry.layout.bytes != tensor->size)) {
        return KILN_INVALID("\"%s\" is %s %s, but has %" PRIu64 " bytes", tensor->name,
                            kiln_type_name(tensor->desc.type), KILN_SHAPE(tensor->desc),
                            tensor->size);
    }
    return KILN_OK;
}

static kiln_status read_tensor(const cJSON *entry, struct stored_tensor *tensor)
{
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
    const cJSON *shape = cJSON_GetObjectItemCaseSensitive(entry, "shape");
    const cJSON *offsets = cJSON_GetObjectItemCaseSensitive(entry, "data_offsets");
    uint64_t end = 0;
    if (!type || !cJSON_IsArray(shape) || cJSON_GetArraySize(offsets) != 2 ||
        !read_count(offsets->child, &tensor->offset) || !read_count(offsets->child->next, &end) ||
        end < tensor->offset) {
        return KILN_INVALID("\"%s\" needs a dtype, a shape and two rising data_offsets",
                            tensor->name);
    }
    tensor->size = end - tensor->offset;
    tensor->desc = kiln_desc_make(type_named(type), 0, NULL);
    tensor->problem = tensor->desc.type == KILN_NO_TYPE ? "has a type that Kiln lacks" : NULL;
    return read_shape(shape, tensor);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct stored_tensor *)a)->name, ((const struct stored_tensor *)b)->name);
}

static int by_place(const void *a, const void *b)
{
    const struct stored_tensor *left = a;
    const struct stored_tensor *right = b;
    if (left->offset != right->offset) {
        return left->offset < right->offset ? -1 : 1;
    }
    return left->size != right->size ? (left->size < right->size ? -1 : 1) : by_name(a, b);
}

// The format has no checksum, but its tensors must fill the rest of the file exactly.
static kiln_status place_tensors(struct stored_tensors *tensors, uint64_t start, uint64_t file_size)
{
    struct stored_tensor *items = tensors->items;
    qsort(items, tensors->count, sizeof *items, by_name);
    for (size_t at = 1; at < tensors->count; at++) {
        if (by_name(&items[at - 1], &items[at]) == 0) {
            return KILN_INVALID("it names \"%s\" twice", items[at].name);
        }
    }
    qsort(items, tensors->count, sizeof *items, by_place);
    uint64_t end = start;
    for (size_t at = 0; at < tensors->count; at++) {
        items[at].offset += start;
        if (items[at].offset != end) {
            return KILN_INVALID("\"%s\" does not start where the tensor before it ends",
                                items[at].name);
        }
        end += items[at].size;
    }
    return end == file_size
               ? KILN_OK
               : KILN_INVALID("it is %s: it has %" PRIu64 " bytes, but should have %" PRIu64,
                              end > file_size ? "truncated" : "damaged", file_size, end);
}

kiln_status safetensors_parse(struct kiln_bytes header, uint64_t file_size,
                              struct stored_tensors *tensors)
{
    cJSON *root = cJSON_ParseWithLength((const char *)header.data, header.size);
    kiln_status status =
        cJSON_IsObject(root)
            ? KILN_OK
            : KILN_INVALID("its header is not a JSON object, or is nested too deep");
    *tensors = (struct stored_tensors){
        allocate_zeroed((size_t)cJSON_GetArraySize(root) + 1, sizeof *tensors->items), 0};
    for (const cJSON *entry = root ? root->child : NULL; entry && status == KILN_OK;
         entry = entry->next) {
        if (strcmp(entry->string, "__metadata__") != 0) {
            struct stored_tensor *tensor = &tensors->items[tensors->count++];
            tensor->name = format_text("%s", entry->string);
            status = read_tensor(entry, tensor);
        }
    }
    cJSON_Delete(root);
    return status == KILN_OK ? place_tensors(tensors, LENGTH_BYTES + header.size, file_size)
                             : status;
}

static kiln_status read_header(int file, const char *path, uint64_t file_size,
                               struct kiln_bytes *header)
{
    uint8_t start[LENGTH_BYTES + 1] = {0};
    KILN_TRY(file_size > LENGTH_BYTES ? kiln_file_read_at(file, path, 0, start, sizeof start)
                                      : KILN_OK);
    const uint64_t length = kiln_load_le(start, LENGTH_BYTES);
    if (start[LENGTH_BYTES] != '{') {
        return KILN_INVALID(memcmp(start, "version h", sizeof start) == 0
                                ? "it is only a Git LFS pointer; run git lfs pull"
                                : "it is not a safetensors file");
    }
    if (length > MAX_HEADER_BYTES || length > file_size - LENGTH_BYTES) {
        return KILN_INVALID("its header claims %" PRIu64 " bytes, which is %s", length,
                            length > MAX_HEADER_BYTES ? "past the limit of 128 MiB"
                                                      : "more than the file has");
    }
    KILN_TRY(kiln_bytes_allocate(header, (size_t)length));
    return kiln_file_read_at(file, path, LENGTH_BYTES, header->data, header->size);
}

kiln_status safetensors_read(const char *path, struct stored_tensors *tensors)
{
    struct kiln_bytes header = {0};
    uint64_t file_size = 0;
    int file = -1;
    *tensors = (struct stored_tensors){0};
    KILN_TRY(kiln_file_open(path, &file, &file_size));
    kiln_status status = read_header(file, path, file_size, &header);
    status = status == KILN_OK ? safetensors_parse(header, file_size, tensors) : status;
    free(header.data);
    close(file);
    return status == KILN_OK ? status
                             : KILN_FAIL(status, "cannot read %s: %s", path, kiln_last_error());
}

void safetensors_free(struct stored_tensors *tensors)
{
    while (tensors->count > 0) {
        free(tensors->items[--tensors->count].name);
    }
    free(tensors->items);
}

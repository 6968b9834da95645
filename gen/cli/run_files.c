#include "cli/run_files.h"

#include "base/numbers.h"
#include "shape/type.h"
#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

static void narrow_to_bf16(struct npy *array)
{
    array->elements.size /= 2;
    for (size_t at = 0; at < array->elements.size; at += 2) {
        float value = 0;
        uint64_t bits = 0;
        memcpy(&value, array->elements.data + 2 * at, sizeof value);
        kiln_scalar_bits(kiln_real(value), KILN_BF16, "an element", &bits);
        kiln_store_le(array->elements.data + at, 2, bits);
    }
}

static kiln_type quantised_form(kiln_type type)
{
    return type == KILN_U8    ? KILN_QU8
           : type == KILN_I8  ? KILN_QI8
           : type == KILN_I16 ? KILN_QI16
                              : type;
}

static kiln_status retype(const struct request *request, size_t index, struct npy *array)
{
    const char *quantisation = item_for(&request->in_quants, index);
    const kiln_type stored = array->desc.type;
    kiln_type wanted = parse_type(item_for(&request->in_types, index), "in-type");
    if (stored == KILN_BF16 && wanted != KILN_BF16) {
        return KILN_INVALID(
            "its elements are two raw bytes; if they are bfloat16, add --in-type bf16");
    }
    wanted = wanted != KILN_NO_TYPE ? wanted : quantisation ? quantised_form(stored) : stored;
    if (wanted == KILN_BF16 && stored == KILN_F32) {
        narrow_to_bf16(array);
    } else if (wanted != stored && npy_stored_type(wanted) != stored) {
        return KILN_INVALID(
            "it holds %s, but %s is read from %s; to convert values, use `kiln run cast`",
            kiln_type_name(stored), kiln_type_name(wanted),
            wanted == KILN_BF16 ? "u16 bits or f32" : kiln_type_name(npy_stored_type(wanted)));
    }
    if (kiln_type_is_quantised(wanted) != (quantisation != NULL)) {
        return KILN_INVALID(quantisation ? "it holds %s, but --in-quant is for u8, i8 and i16 codes"
                                         : "%s needs --in-quant STEP:ZERO",
                            kiln_type_name(wanted));
    }
    array->desc.type = wanted;
    if (quantisation) {
        parse_quantisation(quantisation, "in-quant", &array->desc);
    }
    return KILN_OK;
}

static bool is_stream(const char *path)
{
    struct stat about;
    return strcmp(path, "-") == 0 ||
           (stat(path, &about) == 0 && (S_ISFIFO(about.st_mode) || S_ISSOCK(about.st_mode)));
}

// It stops early at what is no .npy file, which may never end.
static kiln_status read_stream(const char *path, struct kiln_bytes *content)
{
    static uint8_t piece[1 << 16];
    const int stream =
        strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct buffer bytes = {0};
    ssize_t got = -1;
    for (bool wants_more = stream >= 0; wants_more;) {
        got = read(stream, piece, sizeof piece);
        buffer_add(&bytes, piece, got > 0 ? (size_t)got : 0);
        *content = (struct kiln_bytes){bytes.data, bytes.size};
        wants_more = got > 0 && npy_may_begin(*content);
    }
    const kiln_status status =
        got < 0 ? KILN_FAIL(KILN_IO_ERROR, "cannot read %s: %s", path, strerror(errno)) : KILN_OK;
    if (stream >= 0) {
        close(stream);
    }
    return status;
}

kiln_status input_read(const char *path, const struct request *request, size_t index,
                       struct input *input)
{
    KILN_TRY(is_stream(path) ? read_stream(path, &input->file)
                             : kiln_file_read(path, SIZE_MAX - 1, &input->file));
    kiln_status status = npy_parse(input->file, &input->array);
    status = status == KILN_OK ? retype(request, index, &input->array) : status;
    return status == KILN_OK ? status
                             : KILN_FAIL(status, "cannot read %s: %s", path, kiln_last_error());
}

kiln_status input_upload(const struct input *input, kiln_queue *queue, kiln_tensor *tensor)
{
    // Fortran order is row-major with the axes reversed. Writing through such a view gives the op
    // the same tensor, and so the same bits, as a C-ordered file would.
    const struct npy *array = &input->array;
    int32_t order[KILN_MAX_RANK];
    for (int32_t axis = 0; axis < array->desc.rank; axis++) {
        order[axis] = array->fortran_order ? array->desc.rank - 1 - axis : axis;
    }
    kiln_tensor *view = NULL;
    KILN_TRY(kiln_tensor_transpose(tensor, order, &view));
    const kiln_status status =
        kiln_tensor_write(view, queue, array->elements.data, array->elements.size);
    kiln_tensor_destroy(view);
    return status;
}

kiln_status output_save(kiln_tensor *tensor, kiln_queue *queue, const char *path)
{
    kiln_desc desc;
    uint64_t bytes = 0;
    void *storage = NULL;
    KILN_TRY(kiln_tensor_get_desc(tensor, &desc, sizeof desc));
    KILN_TRY(kiln_tensor_get_size(tensor, &bytes));
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        desc.shape[axis] += desc.pad_before[axis] + desc.pad_after[axis];
    }
    KILN_TRY(kiln_tensor_map(tensor, queue, KILN_READ, &storage));
    char header[NPY_HEADER_BYTES];
    const struct kiln_bytes parts[] = {{(uint8_t *)header, npy_write_header(&desc, header)},
                                       {storage, (size_t)bytes}};
    KILN_TRY(output_write(path, parts, KILN_COUNT(parts)));
    return kiln_tensor_unmap(tensor, queue);
}

#include "faults/readers.h"

#include "base/hash.h"
#include "driver/identity.h"
#include "generate/safetensors.h"
#include "npy/npy.h"
#include "pipeline/pipeline.h"
#include "planner/planning.h"
#include "support/random.h"

#include <kiln/describe.h>
#include <stdlib.h>

// Exactly as large as its content, so that the sanitizer sees any read past it.
static uint8_t *copy_of(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size);
    if (!copy) {
        abort();
    }
    return memcpy(copy, bytes, size);
}

static void seal(uint8_t *bytes, size_t size)
{
    const int64_t claimed = (int64_t)kiln_load_le(bytes + KILN_AT_INDEX_SIZE, 4);
    const size_t index_size = (size_t)kiln_min(claimed, (int64_t)size - KILN_HEADER_SIZE);
    kiln_store_le(bytes + KILN_AT_FILE_SIZE, 8, size);
    kiln_store_le(bytes + KILN_AT_INDEX_CHECKSUM, 8,
                  kiln_checksum(bytes + KILN_HEADER_SIZE, index_size));
    kiln_store_le(bytes + KILN_AT_HEADER_CHECKSUM, 8,
                  kiln_checksum(bytes, KILN_AT_HEADER_CHECKSUM));
}

static int plan_each_signature(const kiln_bundle *bundle)
{
    const struct kiln_catalog *catalog = &bundle->catalog;
    const uint32_t targets = catalog->count[KILN_TARGETS];
    int planned = 0;
    for (uint32_t at = 0; targets > 0 && at < catalog->count[KILN_SIGNATURES]; at++) {
        struct drawn_call call;
        struct kiln_recipe recipe;
        draw_call(catalog, &catalog->signatures[at], random_length(1, INT32_MAX), &call);
        planned +=
            plan_call(bundle, (uint32_t)(random_bits() % targets), &call, &recipe) == KILN_OK;
        kiln_recipe_free(&recipe);
    }
    return planned;
}

// With the inputs of every-row.lua's last pipeline.
static bool plan_pipeline(const kiln_bundle *bundle, const struct kiln_pipeline_record *record)
{
    static kiln_desc outputs[KILN_MAX_PORTS];
    const kiln_desc *listed[KILN_MAX_PORTS] = {0};
    const kiln_desc input = kiln_desc_make(KILN_F32, 2, (int64_t[]){random_length(1, 5000), 4});
    const kiln_op op = kiln_op_make(record->name);
    const struct kiln_request request = {
        .op = op, .inputs = (const kiln_desc *[]){&input, &input}, .input_count = 2};
    struct kiln_pipeline_call call;
    struct kiln_recipe recipe = {0};
    struct kiln_planner planner = {.catalog = &bundle->catalog,
                                   .targets = &(struct kiln_target_list){{0}, 1},
                                   .recipe = &recipe,
                                   .compute_units = 4,
                                   .max_elements = 1 << 30};
    bool is_planned = kiln_pipeline_infer(&call, bundle, record, &request) == KILN_OK;
    const size_t count = is_planned ? call.pipeline.port_count[KILN_PORT_OUTPUT] : 0;
    for (size_t at = 0; at < count; at++) {
        listed[at] = &outputs[at];
    }
    is_planned = is_planned &&
                 kiln_pipeline_give_outputs(&call, outputs, count, sizeof *outputs) == KILN_OK &&
                 kiln_pipeline_plan(&call, listed, count, &planner) == KILN_OK;
    kiln_recipe_free(&recipe);
    kiln_pipeline_call_free(&call);
    return is_planned;
}

static int plan_each_pipeline(const kiln_bundle *bundle)
{
    int planned = 0;
    for (uint32_t at = 0; at < bundle->catalog.count[KILN_PIPELINES]; at++) {
        planned += plan_pipeline(bundle, &bundle->catalog.pipelines[at]);
    }
    return planned;
}

static void describe_an_op(const kiln_bundle *bundle)
{
    size_t count = 0;
    kiln_op_part part;
    kiln_bundle_get_op_count(bundle, &count);
    kiln_bundle_get_op_part(bundle, one_in(2) ? count - 1 : random_bits() % (count + 1),
                            random_bits() % 8, &part, sizeof part);
}

static void read_a_program(const kiln_bundle *bundle)
{
    const uint32_t count = bundle->catalog.count[KILN_PROGRAMS];
    struct kiln_bytes content = {0};
    if (count > 0) {
        kiln_bundle_read_program(bundle, &bundle->catalog.programs[random_bits() % count],
                                 &content);
    }
    free(content.data);
}

int try_bundle(const uint8_t *bytes, size_t size)
{
    static const struct kiln_device device = {.info.kind = KILN_DEVICE_CPU};
    const struct kiln_identity identity = kiln_identity_of(&device, NULL);
    uint8_t *copy = copy_of(bytes, size);
    kiln_bundle *bundle = NULL;
    int planned = 0;
    if (size >= KILN_HEADER_SIZE) {
        seal(copy, size);
    }
    if (kiln_bundle_open_memory(copy, size, &bundle) == KILN_OK) {
        kiln_identity_explain(bundle, &identity);
        read_a_program(bundle);
        describe_an_op(bundle);
        planned = bundle->catalog.count[KILN_PIPELINES] ? plan_each_pipeline(bundle)
                                                        : plan_each_signature(bundle);
        kiln_bundle_destroy(bundle);
    }
    free(copy);
    return planned;
}

bool try_npy(const uint8_t *bytes, size_t size)
{
    const struct kiln_bytes file = {copy_of(bytes, size), size};
    struct npy array;
    const bool accepted = npy_parse(file, &array) == KILN_OK;
    if (accepted) {
        uint64_t needed = kiln_type_size(array.desc.type);
        for (int32_t axis = 0; axis < array.desc.rank; axis++) {
            needed *= (uint64_t)array.desc.shape[axis];
        }
        if (needed != array.elements.size || array.elements.data + needed != file.data + size) {
            abort();
        }
    }
    free(file.data);
    return accepted;
}

bool try_safetensors(const uint8_t *header, size_t size, uint64_t data_bytes)
{
    const struct kiln_bytes copy = {copy_of(header, size), size};
    const uint64_t file_size = 8 + size + data_bytes;
    struct stored_tensors tensors;
    const bool accepted = safetensors_parse(copy, file_size, &tensors) == KILN_OK;
    for (size_t at = 0; accepted && at < tensors.count; at++) {
        if (tensors.items[at].offset + tensors.items[at].size > file_size) {
            abort();
        }
    }
    safetensors_free(&tensors);
    free(copy.data);
    return accepted;
}

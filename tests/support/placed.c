#include "support/placed.h"

#include "support/random.h"

#include <stdlib.h>

// A multiple of any alignment that a kernel could want.
enum { GUARD_BYTES = 256 };

kiln_layout expected_layout(const kiln_desc *desc)
{
    kiln_layout layout = {0};
    int64_t dense_stride = 1;
    int64_t span = 1;
    for (int32_t axis = desc->rank - 1; axis >= 0; axis--) {
        const int64_t extent = desc->pad_before[axis] + desc->shape[axis] + desc->pad_after[axis];
        const int64_t stride = desc->strided ? desc->strides[axis] : dense_stride;
        const int64_t steps_below =
            stride < 0 ? extent - 1 - desc->pad_before[axis] : desc->pad_before[axis];
        layout.strides[axis] = stride;
        layout.offset += steps_below * llabs(stride);
        span += (extent - 1) * llabs(stride);
        dense_stride *= extent;
    }
    if (dense_stride == 0) {
        layout.offset = 0;
        return layout;
    }
    layout.bytes = (uint64_t)span * facts_of(desc->type)->size;
    return layout;
}

typedef enum direction { INTO_IMAGE, FROM_IMAGE } direction;

static void copy_elements(const placed *self, unsigned char *image, array *data, direction way)
{
    const kiln_desc *desc = &self->source.desc;
    const size_t size = facts_of(desc->type)->size;
    unsigned char *dense = data->bytes;
    int64_t index[KILN_MAX_RANK] = {0};
    for (bool more = element_count(desc) > 0; more; more = next_index(desc, EVERY_AXIS, index)) {
        int64_t offset = self->layout.offset;
        for (int32_t axis = 0; axis < desc->rank; axis++) {
            offset += index[axis] * self->layout.strides[axis];
        }
        unsigned char *element = image + self->storage_start + (size_t)offset * size;
        memcpy(way == INTO_IMAGE ? element : dense, way == INTO_IMAGE ? dense : element, size);
        dense += size;
    }
}

// NaN for floats, and an extreme that would show in a result for integers.
static int poison_byte(kiln_type type)
{
    return facts_of(type)->digits ? 0xFF : RANDOM_ITEM(((const int[]){0x00, 0x7F, 0x80, 0xFF}));
}

static void create_view(placed *self)
{
    const kiln_desc whole = DESC(KILN_U8, (int64_t)self->image_bytes);
    const int64_t start = (int64_t)(self->storage_start / facts_of(self->source.desc.type)->size);
    OK(kiln_tensor_create(fixture.context, &whole, &self->parent));
    OK(kiln_tensor_write(self->parent, fixture.queue, self->image, self->image_bytes));
    OK(kiln_tensor_view(self->parent, &self->source.desc, start + self->layout.offset,
                        &self->tensor));
}

static void create_owned(placed *self)
{
    void *storage = NULL;
    OK(kiln_tensor_create(fixture.context, &self->source.desc, &self->tensor));
    OK(kiln_tensor_map(self->tensor, fixture.queue, KILN_WRITE, &storage));
    if (self->layout.bytes) {
        memcpy(storage, self->image + self->storage_start, self->layout.bytes);
    }
    OK(kiln_tensor_unmap(self->tensor, fixture.queue));
}

static void create_imported(placed *self)
{
    self->host = aligned_alloc(GUARD_BYTES, self->image_bytes);
    cr_assert(self->host);
    memcpy(self->host, self->image, self->image_bytes);
    const kiln_import memory =
        kiln_import_make(KILN_IMPORT_HOST, self->host + self->storage_start, self->layout.bytes);
    OK(kiln_tensor_declare(fixture.context, &self->source.desc, &self->tensor));
    OK(kiln_tensor_import(self->tensor, &memory));
}

placed place(const operand *source, array *data)
{
    placed self = {.source = *source, .layout = expected_layout(&source->desc)};
    self.storage_start =
        GUARD_BYTES + (size_t)source->misalignment * facts_of(source->desc.type)->size;
    self.image_bytes = ((self.storage_start + self.layout.bytes) / GUARD_BYTES + 2) * GUARD_BYTES;
    self.image = allocate(self.image_bytes);
    if (data) {
        memset(self.image, poison_byte(source->desc.type), self.image_bytes);
        copy_elements(&self, self.image, data, INTO_IMAGE);
        if (source->desc.strided) {
            copy_elements(&self, self.image, data, FROM_IMAGE);
        }
    } else {
        random_bytes(self.image, self.image_bytes);
    }
    if (source->memory == MEMORY_VIEW) {
        create_view(&self);
    } else if (source->memory == MEMORY_OWNED) {
        create_owned(&self);
    } else {
        create_imported(&self);
    }
    return self;
}

void placed_widen(placed *self, const int64_t *before, const int64_t *after)
{
    for (int32_t axis = 0; axis < self->source.desc.rank; axis++) {
        self->source.desc.shape[axis] += before[axis] + after[axis];
        self->layout.offset -= before[axis] * self->layout.strides[axis];
    }
}

// The present state of the bytes that `image` describes, for the caller to free.
static unsigned char *download(const placed *self)
{
    unsigned char *now = allocate(self->image_bytes);
    if (self->parent) {
        OK(kiln_tensor_read(self->parent, fixture.queue, now, self->image_bytes));
        return now;
    }
    void *storage = NULL;
    OK(kiln_tensor_map(self->tensor, fixture.queue, KILN_READ, &storage));
    memcpy(now, self->host ? self->host : self->image, self->image_bytes);
    if (self->layout.bytes && self->host) {
        cr_assert(storage == self->host + self->storage_start, "map must give the imported memory");
    } else if (self->layout.bytes) {
        memcpy(now + self->storage_start, storage, self->layout.bytes);
    }
    OK(kiln_tensor_unmap(self->tensor, fixture.queue));
    return now;
}

array placed_read(const placed *self, bool *guards_intact)
{
    unsigned char *now = download(self);
    array elements = array_create(&self->source.desc);
    copy_elements(self, now, &elements, FROM_IMAGE);
    copy_elements(self, self->image, &elements, INTO_IMAGE);
    *guards_intact = memcmp(now, self->image, self->image_bytes) == 0;
    free(now);
    return elements;
}

bool placed_is_untouched(const placed *self)
{
    unsigned char *now = download(self);
    const bool untouched = memcmp(now, self->image, self->image_bytes) == 0;
    free(now);
    return untouched;
}

void placed_destroy(placed *self)
{
    OK(kiln_tensor_destroy(self->tensor));
    if (self->parent) {
        OK(kiln_tensor_destroy(self->parent));
    }
    free(self->host);
    free(self->image);
}

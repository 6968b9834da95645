#include "reference/array.h"

#include <stdlib.h>

void *allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory) {
        abort();
    }
    return memory;
}

int64_t element_count(const kiln_desc *desc)
{
    int64_t count = 1;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        count *= desc->shape[axis];
    }
    return count;
}

array array_create(const kiln_desc *desc)
{
    return (array){*desc, allocate((size_t)element_count(desc) * facts_of(desc->type)->size)};
}

void array_destroy(array *self)
{
    free(self->bytes);
    self->bytes = NULL;
}

unsigned char *array_element(const array *self, int64_t position)
{
    return self->bytes + (size_t)position * facts_of(self->desc.type)->size;
}

number array_stored(const array *self, int64_t position)
{
    return number_load(self->desc.type, array_element(self, position));
}

number array_value(const array *self, int64_t position)
{
    const number stored = array_stored(self, position);
    switch (facts_of(self->desc.type)->kind) {
    case CLASS_BOOL:
        return stored != 0;
    case CLASS_QUANTISED:
        return (float)(stored - self->desc.zero_point) * self->desc.step;
    default:
        return stored;
    }
}

number array_imaginary(const array *self, int64_t position)
{
    if (self->desc.type != KILN_C64) {
        return 0;
    }
    return number_load(KILN_F32, array_element(self, position) + sizeof(float));
}

int64_t array_position(const array *self, int32_t rank, const int64_t *index)
{
    const int64_t *own_index = index + (rank - self->desc.rank);
    int64_t position = 0;
    for (int32_t axis = 0; axis < self->desc.rank; axis++) {
        const int64_t extent = self->desc.shape[axis];
        position = position * extent + (extent == 1 ? 0 : own_index[axis]);
    }
    return position;
}

bool next_index(const kiln_desc *desc, unsigned axes, int64_t *index)
{
    for (int32_t axis = desc->rank - 1; axis >= 0; axis--) {
        if (axes >> axis & 1) {
            if (++index[axis] < desc->shape[axis]) {
                return true;
            }
            index[axis] = 0;
        }
    }
    return false;
}

#include "support/tensors.h"

#include "support/data.h"

kiln_tensor *tensor_new(kiln_desc desc)
{
    kiln_tensor *tensor = NULL;
    OK(kiln_tensor_create(fixture.context, &desc, &tensor));
    return tensor;
}

kiln_tensor *tensor_declared(kiln_desc desc)
{
    kiln_tensor *tensor = NULL;
    OK(kiln_tensor_declare(fixture.context, &desc, &tensor));
    return tensor;
}

static size_t dense_bytes(const kiln_desc *desc)
{
    return (size_t)element_count(desc) * facts_of(desc->type)->size;
}

kiln_tensor *tensor_of(kiln_desc desc, value_list values)
{
    kiln_tensor *tensor = tensor_new(desc);
    array data = data_create(&(operand){.desc = desc, .values = values});
    OK(kiln_tensor_write(tensor, fixture.queue, data.bytes, dense_bytes(&desc)));
    array_destroy(&data);
    return tensor;
}

kiln_tensor *tensor_slice(kiln_tensor *parent, int32_t axis, int64_t start, int64_t count,
                          int64_t step)
{
    kiln_tensor *view = NULL;
    OK(kiln_tensor_slice(parent, axis, start, count, step, &view));
    return view;
}

void *tensor_mapped(kiln_tensor *tensor, kiln_access access)
{
    void *storage = NULL;
    OK(kiln_tensor_map(tensor, fixture.queue, access, &storage));
    cr_assert(storage);
    return storage;
}

void destroy_tensors(kiln_tensor *const *tensors)
{
    for (; *tensors; tensors++) {
        OK(kiln_tensor_destroy(*tensors));
    }
}

void expect_holds(const kiln_tensor *tensor, value_list values, const char *file, int line)
{
    kiln_desc desc;
    OK(kiln_tensor_get_desc(tensor, &desc, sizeof desc));
    array data = array_create(&desc);
    OK(kiln_tensor_read(tensor, fixture.queue, data.bytes, dense_bytes(&desc)));
    const size_t count = (size_t)element_count(&desc);
    cr_expect(count >= values.count, "%s:%d: only %zu elements", file, line, count);
    for (size_t i = 0; i < count; i++) {
        const number actual = array_stored(&data, (int64_t)i);
        if (actual != values.items[i % values.count]) {
            cr_expect_fail("%s:%d: element %zu is %.20Lg, not %.20Lg", file, line, i, actual,
                           values.items[i % values.count]);
            break;
        }
    }
    array_destroy(&data);
}

kiln_status multiply(kiln_queue *queue, kiln_tensor *a, kiln_tensor *b, kiln_tensor *output)
{
    return kiln_mul(queue, a, b, (kiln_ratio){1, 1}, KILN_ROUND_HALF_EVEN, KILN_WRAP, output);
}

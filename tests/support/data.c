#include "support/data.h"

#include "support/random.h"

#include <math.h>

enum { MAX_SPECIAL_VALUES = 64 };

static size_t list_special_integers(kiln_type type, number *items)
{
    const type_facts *facts = facts_of(type);
    const number root = floorl(sqrtl(facts->highest));
    const number seeds[] = {1, 128, 256, root, 0x1p24L, 0x1p53L, floorl(facts->highest / 2)};
    size_t count = 0;
    for (int nudge = -1; nudge <= 1; nudge++) {
        for (size_t i = 0; i < COUNT(seeds); i++) {
            items[count++] = saturate_to(type, seeds[i] + nudge);
            items[count++] = saturate_to(type, -seeds[i] - nudge);
        }
        items[count++] = facts->lowest + 1 + nudge;
        items[count++] = facts->highest - 1 + nudge;
    }
    return count;
}

static size_t list_special_floats(kiln_type type, number *items)
{
    const type_facts *facts = facts_of(type);
    const number smallest = ulp_of(type, 0);
    const number normal = ldexpl(1, facts->min_exponent);
    // Among them: ties of integers, f16 and bf16, ends of integer ranges, and where exp overflows.
    const number magnitudes[] = {0,
                                 smallest,
                                 normal,
                                 0.5L,
                                 1,
                                 1.5L,
                                 2.5L,
                                 3,
                                 1 + 0x1p-11L,
                                 1 + 0x1p-8L,
                                 20,
                                 89,
                                 104,
                                 127.5L,
                                 255.5L,
                                 256,
                                 32768,
                                 65504,
                                 65520,
                                 0x1p23L - 0.5L,
                                 0x1p31L,
                                 0x1p32L,
                                 0x1p63L,
                                 0x1p64L,
                                 0x1p-25L,
                                 facts->highest,
                                 INFINITY,
                                 NAN};
    size_t count = 0;
    for (size_t i = 0; i < COUNT(magnitudes); i++) {
        items[count++] = magnitudes[i];
        items[count++] = -magnitudes[i];
    }
    return count;
}

static bool holds_floats(kiln_type type)
{
    return facts_of(type)->digits > 0;
}

value_list special_values(kiln_type type)
{
    static number items[LAST_TYPE + 1][MAX_SPECIAL_VALUES];
    static size_t counts[LAST_TYPE + 1];
    if (counts[type] == 0) {
        counts[type] = holds_floats(type) ? list_special_floats(type, items[type])
                                          : list_special_integers(type, items[type]);
    }
    return (value_list){items[type], counts[type]};
}

static number special(kiln_type type)
{
    const value_list values = special_values(type);
    return values.items[random_bits() % values.count];
}

static number modest(kiln_type type)
{
    if (holds_floats(type)) {
        return 16 * random_fraction() - 8;
    }
    if (type == KILN_BOOL && one_in(2)) {
        return 0;
    }
    // Of every magnitude, so that some products fit and some do not.
    const number value = wrap_to(type, random_bits());
    const int64_t shift = one_in(2) ? 0 : random_between(0, 8 * (int64_t)facts_of(type)->size - 2);
    return (number)((int128)value >> shift);
}

static number not_finite(void)
{
    return RANDOM_ITEM(((const number[]){NAN, INFINITY, -INFINITY}));
}

static number factor(const operand *source)
{
    const kiln_desc *desc = &source->desc;
    if (is_class(desc->type, CLASS_INTEGER)) {
        return wrap_to(desc->type, random_bits() | !one_in(source->rarity));
    }
    const number magnitude = one_in(source->rarity / 8) ? 0.6 + random_fraction() : 1;
    const number value = one_in(2) ? magnitude : -magnitude;
    if (is_class(desc->type, CLASS_QUANTISED)) {
        return rintl(value / desc->step) + desc->zero_point;
    }
    if (one_in(8 * source->rarity)) {
        return one_in(2) ? 0 : not_finite();
    }
    return value;
}

static number nonzero(const kiln_desc *desc)
{
    const number value = one_in(2) ? special(desc->type) : modest(desc->type);
    const bool is_tiny = holds_floats(desc->type) && fabsl(value) < 0x1p-14L;
    return is_tiny || value == desc->zero_point ? (desc->zero_point == 1 ? 2 : 1) : value;
}

// `centre` is the same for all of an operand.
static number draw_value(const operand *source, number centre)
{
    const kiln_type type = source->desc.type;
    const bool rare = one_in(source->rarity);
    switch (source->data) {
    case DATA_SPECIAL:
        return one_in(2) ? special(type) : modest(type);
    case DATA_POSITIVE:
        return holds_floats(type) ? 1 + random_fraction() : facts_of(type)->highest;
    case DATA_SPOILED:
        return rare && holds_floats(type) ? not_finite() : modest(type);
    case DATA_TIES:
        return rare ? special(type) : (number)random_between(5, 7);
    case DATA_FACTORS:
        return factor(source);
    case DATA_ZEROS:
        return rare ? nonzero(&source->desc) : source->desc.zero_point;
    case DATA_NONZERO:
        return rare ? source->desc.zero_point : nonzero(&source->desc);
    case DATA_LOGITS:
        return one_in(8) ? -INFINITY : centre + 3 * modest(type);
    default:
        return modest(type);
    }
}

array data_create(const operand *source)
{
    array data = array_create(&source->desc);
    const bool is_complex = source->desc.type == KILN_C64;
    const kiln_type part_type = is_complex ? KILN_F32 : source->desc.type;
    const size_t part_size = facts_of(part_type)->size;
    const size_t part_count = (size_t)element_count(&source->desc) * (is_complex ? 2 : 1);
    const value_list given = source->values;
    if (!given.count && source->data == DATA_BITS) {
        random_bytes(data.bytes, part_count * part_size);
        return data;
    }
    const number centre = RANDOM_ITEM(((const number[]){0, 200, -200, 30000, -30000}));
    for (size_t i = 0; i < part_count; i++) {
        const number value =
            given.count ? given.items[i % given.count] : draw_value(source, centre);
        number_store(part_type, data.bytes + i * part_size, value);
    }
    return data;
}

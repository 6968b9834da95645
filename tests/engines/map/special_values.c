// The ends of ranges, ties, infinities and NaN, for every elementwise signature in the listing.
#include "support/check.h"
#include "support/data.h"
#include "support/draw.h"

DEVICE_SUITE(special_values);

// The last input runs through its special values, and the others hold each of theirs for a row.
static void check_special_pairs(const signature *types)
{
    static const aim square = {2, {{64, 64}, {64, 64}}, ANY_AXES, PLAIN};
    static number columns[KILN_MAX_INPUTS][64 * 64];
    call drawn;
    draw_call(&drawn, types, &square, INT64_MAX);
    for (size_t i = 0; i < drawn.input_count; i++) {
        const kiln_type type = types->inputs[i];
        const value_list specials = special_values(type == KILN_C64 ? KILN_F32 : type);
        for (size_t k = 0; k < COUNT(columns[i]); k++) {
            const size_t choice = i == drawn.input_count - 1 ? k % 64 : k / 64 + i;
            columns[i][k] = specials.items[choice % specials.count];
        }
        drawn.inputs[i].values = (value_list){columns[i], COUNT(columns[i])};
    }
    check_call(&drawn);
}

Test(special_values, in_every_pair)
{
    const listing *list = bundle_listing();
    size_t checked = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        const signature *types = &list->signatures[i];
        const int draws = strcmp(types->op, "mul") == 0 ? 20 : 2;
        for (int draw = 0; draw < draws && strcmp(engine_of(types->op)->name, "map") == 0; draw++) {
            check_special_pairs(types);
            checked++;
        }
    }
    cr_expect(checked > 0);
}

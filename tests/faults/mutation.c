// Seeded mutations of a bundle's index, a .npy file and a safetensors header. The counts show that
// the mutants both reach the code behind the parser and meet its refusals.
#include "base/numbers.h"
#include "bundle/format.h"
#include "faults/readers.h"
#include "support/random.h"
#include "support/settings.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    BUNDLE_MUTANTS = 4000,
    PIPELINE_MUTANTS = 10000,
    NPY_MUTANTS = 100000,
    HEADER_MUTANTS = 20000
};

static void mutate(uint8_t *bytes, size_t size)
{
    static const uint32_t edges[] = {0,    1,     2,       8,         9,         64,
                                     1024, 65536, 1 << 20, INT32_MAX, UINT32_MAX};
    static const char syntax[] = "0123456789(),:'{}<> ";
    do {
        uint8_t *place = bytes + random_between(0, (int64_t)size - 4);
        switch (random_between(0, 3)) {
        case 0:
            *place ^= (uint8_t)(1 << random_between(0, 7));
            break;
        case 1:
            kiln_store_le(place, 4, RANDOM_ITEM(edges));
            break;
        case 2:
            *place = (uint8_t)RANDOM_ITEM(syntax);
            break;
        default:
            memmove(place, bytes + random_between(0, (int64_t)size - 4), 4);
        }
    } while (one_in(2));
}

Test(mutation, of_a_bundles_index)
{
    size_t size = 0;
    uint8_t *original = (uint8_t *)read_file(getenv("KILN_TEST_FIXTURE"), &size);
    uint8_t *mutant = malloc(size);
    const size_t index_end = KILN_HEADER_SIZE + kiln_load_le(original + KILN_AT_INDEX_SIZE, 4);
    int usable = 0;
    for (int count = 0; count < BUNDLE_MUTANTS; count++) {
        mutate(memcpy(mutant, original, size), index_end);
        usable += try_bundle(mutant, size) > 0;
    }
    free(mutant);
    free(original);
    cr_assert(usable > BUNDLE_MUTANTS / 10 && usable < BUNDLE_MUTANTS, "%d were usable", usable);
}

Test(mutation, of_the_tables_of_pipelines)
{
    size_t size = 0;
    uint8_t *original = (uint8_t *)read_file(getenv("KILN_TEST_PIPELINES"), &size);
    uint8_t *mutant = malloc(size);
    const size_t index_end = KILN_HEADER_SIZE + kiln_load_le(original + KILN_AT_INDEX_SIZE, 4);
    size_t start = KILN_HEADER_SIZE;
    while (kiln_load_le(original + start, 4) < KILN_PIPELINES) {
        start += 8 + kiln_load_le(original + start + 4, 4);
    }
    cr_assert_eq(try_bundle(original, size), 1, "%s", kiln_last_error());
    int usable = 0;
    for (int count = 0; count < PIPELINE_MUTANTS; count++) {
        mutate((uint8_t *)memcpy(mutant, original, size) + start, index_end - start);
        usable += try_bundle(mutant, size) > 0;
    }
    free(mutant);
    free(original);
    cr_assert(usable > PIPELINE_MUTANTS / 20 && usable < PIPELINE_MUTANTS, "%d were usable",
              usable);
}

Test(mutation, of_a_safetensors_header)
{
    static const char original[] =
        "{\"a\": {\"dtype\": \"F32\", \"shape\": [2, 3], \"data_offsets\": [0, 24]}, "
        "\"b\": {\"dtype\": \"U8\", \"shape\": [], \"data_offsets\": [24, 25]}}      ";
    uint8_t mutant[sizeof original - 1];
    int accepted = 0;
    cr_assert(try_safetensors((const uint8_t *)original, sizeof mutant, 25), "%s",
              kiln_last_error());
    for (int count = 0; count < HEADER_MUTANTS; count++) {
        mutate(memcpy(mutant, original, sizeof mutant), sizeof mutant);
        accepted += try_safetensors(mutant, sizeof mutant, 25);
    }
    cr_assert(accepted > HEADER_MUTANTS / 100 && accepted < HEADER_MUTANTS, "%d were accepted",
              accepted);
}

Test(mutation, of_a_npy_file)
{
    static const char original[] = "\x93NUMPY\1\0\x50\0"
                                   "{'descr': '>f4', 'fortran_order': False, "
                                   "'shape': (2, 1, 3), }                 \n"
                                   "twenty-four bytes here.";
    uint8_t mutant[sizeof original];
    int accepted = 0;
    cr_assert(try_npy((const uint8_t *)original, sizeof original), "%s", kiln_last_error());
    for (int count = 0; count < NPY_MUTANTS; count++) {
        mutate(memcpy(mutant, original, sizeof mutant), sizeof mutant);
        accepted +=
            try_npy(mutant, sizeof mutant - (one_in(4) ? random_bits() % sizeof mutant : 0));
    }
    cr_assert(accepted > NPY_MUTANTS / 100 && accepted < NPY_MUTANTS, "%d were accepted", accepted);
}

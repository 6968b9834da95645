// What the bundles under test hold, as `kiln inspect --json` lists it.
#ifndef SUPPORT_LISTING_H
#define SUPPORT_LISTING_H

#include <kiln/op.h>
#include <stdbool.h>

enum { MAX_NAME_BYTES = 128, MAX_LISTED = 4096 };

typedef struct signature {
    char op[MAX_NAME_BYTES];
    kiln_type inputs[KILN_MAX_INPUTS];
    size_t input_count;
    kiln_type output;
} signature;

typedef struct listed_kernel {
    char name[MAX_NAME_BYTES];
    char strategy[MAX_NAME_BYTES];
} listed_kernel;

typedef struct listing {
    signature signatures[MAX_LISTED];
    size_t signature_count;
    listed_kernel kernels[MAX_LISTED];
    size_t kernel_count;
} listing;

// Fails the test if an op has no reference.
const listing *bundle_listing(void);

#endif

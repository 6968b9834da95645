// Takes the answers that a bundle stores, on a device that the user trusts.
#ifndef KILN_GEN_CHECK_TRUSTED_H
#define KILN_GEN_CHECK_TRUSTED_H

#include "check/check.h"

// Adds a probe and its answers to `bundle`, for each pipeline of the user's in the check's bundle.
kiln_status store_answers(struct check *trusted, struct builder *bundle);

#endif

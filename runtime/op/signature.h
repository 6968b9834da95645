#ifndef KILN_OP_SIGNATURE_H
#define KILN_OP_SIGNATURE_H

#include "op/call.h"

// Finds the signature for a call's types, or says what would provide one.
kiln_status kiln_call_find_signature(struct kiln_call *call, const kiln_bundle *bundle);

// Such as "u8,u8->i16". `inputs` has a type in each byte.
struct kiln_phrase kiln_format_signature(uint64_t inputs, uint32_t output);

#endif

#ifndef KILN_OP_SIGNATURE_H
#define KILN_OP_SIGNATURE_H

#include "op/call.h"

// Finds the signature for a call's types, or says what would provide one.
kiln_status kiln_call_find_signature(struct kiln_call *call, const kiln_bundle *bundle);

#endif

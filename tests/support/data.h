// Test data, of the kinds that call.h lists.
#ifndef SUPPORT_DATA_H
#define SUPPORT_DATA_H

#include "support/call.h"

array data_create(const operand *source);

// Ends of the range, ties and values that are not finite, as stored.
value_list special_values(kiln_type type);

#endif

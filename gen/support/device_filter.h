// Reads the value of --device.
#ifndef KILN_GEN_DEVICE_FILTER_H
#define KILN_GEN_DEVICE_FILTER_H

#include <kiln/context.h>

// Sets the device filters from "cpu", "gpu", an index or part of a name. Null sets none.
void select_device(const char *selector, kiln_context_options *options);

#endif

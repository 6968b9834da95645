#include "support/device_filter.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

void select_device(const char *selector, kiln_context_options *options)
{
    if (!selector) {
        return;
    }
    if (strcasecmp(selector, "cpu") == 0 || strcasecmp(selector, "gpu") == 0) {
        options->device_kind = strcasecmp(selector, "cpu") == 0 ? KILN_DEVICE_CPU : KILN_DEVICE_GPU;
    } else if (*selector && strlen(selector) <= 2 &&
               selector[strspn(selector, "0123456789")] == 0) {
        options->device_index = (int32_t)strtol(selector, NULL, 10);
    } else {
        options->device_name = selector;
    }
}

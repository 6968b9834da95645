#include "base/array.h"

#include <stdlib.h>
#include <string.h>

kiln_status kiln_array_append(void *items, size_t *count, const void *item, size_t size)
{
    char *array = NULL;
    memcpy(&array, items, sizeof array);
    // The capacity is the next power of two, so it need not be stored.
    if (*count == 0 || (*count >= 4 && (*count & (*count - 1)) == 0)) {
        array = realloc(array, (*count ? 2 * *count : 4) * size);
        if (!array) {
            return KILN_NO_MEMORY();
        }
        memcpy(items, &array, sizeof array);
    }
    memcpy(array + (*count)++ * size, item, size);
    return KILN_OK;
}

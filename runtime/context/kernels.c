// Lends kernel objects to plans.
#include "base/array.h"
#include "context/context.h"

enum { MOST_SPARES = 1024 };

static struct kiln_spares *spares_of(const struct kiln_loaded_bundle *loaded,
                                     const struct kiln_kernel *record)
{
    return &loaded->spares[record - loaded->bundle->catalog.kernels];
}

kiln_status kiln_loaded_take_kernel(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                    const struct kiln_kernel *record, cl_kernel *handle)
{
    struct kiln_spares *spares = spares_of(loaded, record);
    pthread_mutex_lock(&context->spares_lock);
    *handle = spares->count > 0 ? spares->handles[--spares->count] : NULL;
    pthread_mutex_unlock(&context->spares_lock);
    cl_int code = CL_SUCCESS;
    if (!*handle) {
        *handle = CL(CreateKernel)(loaded->programs[record->program], record->name, &code);
    }
    return kiln_cl_status(code, "clCreateKernel");
}

void kiln_loaded_return_kernel(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                               const struct kiln_kernel *record, cl_kernel handle)
{
    struct kiln_spares *spares = spares_of(loaded, record);
    pthread_mutex_lock(&context->spares_lock);
    const bool is_kept =
        spares->count < MOST_SPARES &&
        kiln_array_append(&spares->handles, &spares->count, &handle, sizeof(cl_kernel)) == KILN_OK;
    pthread_mutex_unlock(&context->spares_lock);
    if (!is_kept) {
        CL(ReleaseKernel)(handle);
    }
}

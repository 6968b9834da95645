// What ONNX Runtime calls when it registers the library.
#include "provider.h"

// ONNX Runtime calls even those that have nothing to give, and most ignore their arguments.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

const OrtApi *ort;

static const char *name(const OrtEpFactory *factory)
{
    return PROVIDER_NAME;
}

static const char *vendor(const OrtEpFactory *factory)
{
    return "Kiln";
}

static uint32_t vendor_id(const OrtEpFactory *factory)
{
    return 0;
}

static const char *version(const OrtEpFactory *factory)
{
    return kiln_version();
}

// To ONNX Runtime it is a CPU, so tensors arrive in host memory.
static OrtStatus *list_devices(OrtEpFactory *factory, const OrtHardwareDevice *const *hardware,
                               size_t count, OrtEpDevice **devices, size_t most, size_t *made)
{
    *made = 0;
    for (size_t at = 0; at < count && most > 0; at++) {
        if (ort->HardwareDevice_Type(hardware[at]) == OrtHardwareDeviceType_CPU) {
            *made = 1;
            return ort->GetEpApi()->CreateEpDevice(factory, hardware[at], NULL, NULL, devices);
        }
    }
    return NULL;
}

static OrtStatus *create(OrtEpFactory *factory, const OrtHardwareDevice *const *hardware,
                         const OrtKeyValuePairs *const *metadata, size_t count,
                         const OrtSessionOptions *options, const OrtLogger *logger, OrtEp **made)
{
    return session_create(options, logger, made);
}

static void release(OrtEpFactory *factory, OrtEp *provider)
{
    session_free(provider);
}

static OrtStatus *no_allocator(OrtEpFactory *factory, const OrtMemoryInfo *memory,
                               const OrtKeyValuePairs *options, OrtAllocator **allocator)
{
    *allocator = NULL;
    return NULL;
}

static void release_allocator(OrtEpFactory *factory, OrtAllocator *allocator)
{
}

static OrtStatus *no_transfer(OrtEpFactory *factory, OrtDataTransferImpl **transfer)
{
    *transfer = NULL;
    return NULL;
}

static bool has_streams(const OrtEpFactory *factory)
{
    return false;
}

static OrtEpFactory the_factory = {
    .ort_version_supported = API_VERSION,
    .GetName = name,
    .GetVendor = vendor,
    .GetVendorId = vendor_id,
    .GetVersion = version,
    .GetSupportedDevices = list_devices,
    .CreateEp = create,
    .ReleaseEp = release,
    .CreateAllocator = no_allocator,
    .ReleaseAllocator = release_allocator,
    .CreateDataTransfer = no_transfer,
    .IsStreamAware = has_streams,
};

KILN_API OrtStatus *CreateEpFactories(const char *registered_as, const OrtApiBase *base,
                                      const OrtLogger *logger, OrtEpFactory **factories,
                                      size_t most, size_t *made);
KILN_API OrtStatus *ReleaseEpFactory(OrtEpFactory *factory);

OrtStatus *CreateEpFactories(const char *registered_as, const OrtApiBase *base,
                             const OrtLogger *logger, OrtEpFactory **factories, size_t most,
                             size_t *made)
{
    ort = base->GetApi(API_VERSION);
    if (!ort) {
        return base->GetApi(1)->CreateStatus(ORT_FAIL, "Kiln needs ONNX Runtime 1.23 or later");
    }
    *made = most > 0;
    if (*made) {
        factories[0] = &the_factory;
    }
    return NULL;
}

OrtStatus *ReleaseEpFactory(OrtEpFactory *factory)
{
    return NULL;
}

// NOLINTEND(misc-unused-parameters)

#include "cli/commands.h"

#include <inttypes.h>
#include <stdio.h>

static kiln_status list_devices(const struct arguments *arguments)
{
    static const char *const kinds[] = {"any", "cpu", "gpu", "other"};
    const kiln_context_options any = kiln_context_options_make();
    struct kiln_device preferred;
    cl_device_id ids[KILN_MAX_DEVICES];
    size_t count = 0;
    (void)arguments;
    KILN_TRY(kiln_device_choose(&any, NULL, &preferred));
    KILN_TRY(kiln_device_list(ids, &count));
    for (size_t index = 0; index < count; index++) {
        struct kiln_device device;
        if (kiln_device_describe(ids[index], &device) != KILN_OK) {
            printf("%zu: cannot be used: %s\n", index, kiln_last_error());
            continue;
        }
        const kiln_device_info *info = &device.info;
        printf("%zu: %s (%s%s)\n", index, info->name, kinds[info->kind],
               device.id == preferred.id ? ", default" : "");
        if (kiln_device_check_usable(&device) != KILN_OK) {
            printf("   %s\n", kiln_last_error());
        }
        printf("   platform  %s, %s\n", info->platform_name, info->platform_version);
        printf("   driver    %s, from %s%s%s\n", info->driver_version, info->vendor,
               *device.architecture ? "; target " : "", device.architecture);
        printf("   has       %u compute units, %" PRIu64 " MiB, work-groups of %u, %s\n",
               info->compute_units, info->memory_bytes >> 20, info->max_group_size,
               info->has_f64 ? "f64" : "no f64");
    }
    return KILN_OK;
}

const struct command devices_command = {
    .name = "devices",
    .synopsis = "",
    .summary = "List this machine's OpenCL devices.",
    .options = OPTIONS(OPTION_NONE),
    .run = list_devices,
};

#include "cli/commands.h"
#include "support/output.h"
#include "support/stopwatch.h"
#include "tune/measure.h"

static kiln_status tune(const struct arguments *arguments)
{
    const char *output = option(arguments, OPTION_OUTPUT);
    const char *budget = option(arguments, OPTION_BUDGET);
    struct bake_settings settings = compile_settings_from(arguments);
    settings.choices = choices_from(arguments);
    settings.deadline =
        seconds_now() + (double)(budget ? parse_integer(budget, "budget", 1, 86400) : 120);
    struct generator generator = {0};
    struct destination destination;
    kiln_status status = open_manifest(arguments, &generator);
    status = status == KILN_OK ? output_check(output) : status;
    status = status == KILN_OK
                 ? destination_for_device(option(arguments, OPTION_DEVICE), &destination)
                 : status;
    status = status == KILN_OK ? tune_device(&generator, &destination, &settings, output) : status;
    generator_close(&generator);
    return status;
}

const struct command tune_command = {
    .name = "tune",
    .synopsis = "MANIFEST -o TABLE",
    .summary =
        "Search for the parameters that make a manifest's kernels and models fastest on a device.",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS(OPTION_OUTPUT, OPTION_DEVICE, OPTION_BUDGET, OPTION_PROBE, OPTION_PROFILE,
                       OPTION_TUNING, OPTION_JOBS, OPTION_CACHE, OPTION_NO_CACHE, OPTION_TEMPLATES),
    .run = tune,
};

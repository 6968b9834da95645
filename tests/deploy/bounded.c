// bounded BUNDLE FOLDER BYTES OP plans a one-input op on i32, with a bake folder of that size,
// which `kiln run` cannot set. It prints what the context reports.
#include <kiln/kiln.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void report(void *user, const char *message)
{
    (void)user;
    puts(message);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        return 2;
    }
    kiln_bundle *bundle = NULL;
    kiln_context *context = NULL;
    kiln_plan *plan = NULL;
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &bundle;
    options.bundle_count = 1;
    options.bake_folder = argv[2];
    options.bake_folder_bytes = strtoull(argv[3], NULL, 10);
    options.on_bake = report;
    const kiln_op op = kiln_op_make(argv[4]);
    const kiln_desc desc = kiln_desc_make(KILN_I32, 0, NULL);
    const bool planned =
        kiln_bundle_open(argv[1], &bundle) == KILN_OK &&
        kiln_context_create(&options, &context) == KILN_OK &&
        kiln_plan_create(context, &op, (const kiln_desc *[]){&desc}, 1, &desc, &plan) == KILN_OK;
    fputs(planned ? "" : kiln_last_error(), stderr);
    kiln_plan_destroy(plan);
    kiln_context_destroy(context);
    kiln_bundle_destroy(bundle);
    return planned ? EXIT_SUCCESS : EXIT_FAILURE;
}

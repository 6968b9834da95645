// Continues some token ids greedily. Build the bundle with `kiln-onnx --state --next-token`.
//
//     generate BUNDLE COUNT ID...
#include "check.h"

#include <inttypes.h>

static int64_t whole_number(const char *text)
{
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || number < 0 || number > INT32_MAX) {
        fprintf(stderr, "\"%s\" is no whole number from 0 up\n", text);
        exit(EXIT_FAILURE);
    }
    return number;
}

// The runner adds the ids to its caches, and only the chosen token comes back.
static int64_t next_token(kiln_runner *runner, const int64_t *ids, int64_t count)
{
    const kiln_desc desc = kiln_desc_make(KILN_I64, 2, (int64_t[]){1, count});
    const kiln_input input = kiln_input_host("input_ids", &desc, ids);
    kiln_output output;
    check(kiln_runner_run(runner, &input, 1));
    check(kiln_runner_read(runner, "next_token", &output, sizeof output));
    return *(const int64_t *)output.elements;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: generate BUNDLE COUNT ID...\n");
        return EXIT_FAILURE;
    }
    const int64_t count = whole_number(argv[2]);
    const int64_t length = argc - 3;
    int64_t *prompt = calloc((size_t)length, sizeof *prompt);
    if (!prompt) {
        return EXIT_FAILURE;
    }
    for (int64_t at = 0; at < length; at++) {
        prompt[at] = whole_number(argv[3 + at]);
    }

    kiln_context *context = NULL;
    kiln_runner *runner = NULL;
    kiln_runner_options options = kiln_runner_options_make();
    options.capacity = length + count;
    check(kiln_context_open(argv[1], &context));
    check(kiln_runner_create(context, NULL, &options, &runner));

    int64_t token = 0;
    for (int64_t at = 0; at < count; at++) {
        token = at == 0 ? next_token(runner, prompt, length) : next_token(runner, &token, 1);
        printf("%" PRId64 "%c", token, at + 1 < count ? ' ' : '\n');
        fflush(stdout);
    }

    free(prompt);
    check(kiln_runner_destroy(runner));
    check(kiln_context_destroy(context));
    return EXIT_SUCCESS;
}

// The check that an application asks for, and the record of those that have passed.
#include "base/hash.h"
#include "probe/answers.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

// Names all that decides which code a run executes. The index has every blob's checksum.
static struct kiln_digest key_of(const kiln_context *context, const kiln_bundle *bundle,
                                 const char *pipeline)
{
    const struct kiln_identity identity = kiln_identity_of(&context->device, context->options.tag);
    const uint64_t *launch = &context->options.max_launch_elements;
    struct kiln_digest key = {{0}};
    for (int at = 0; at < KILN_IDENTITY_KEYS; at++) {
        kiln_digest_add_text(&key, identity.values[at]);
    }
    kiln_digest_add_text(&key, kiln_version());
    kiln_digest_add_text(&key, pipeline);
    kiln_digest_add(&key, launch, sizeof *launch);
    kiln_digest_add(&key, bundle->index.data, bundle->index.size);
    return key;
}

kiln_status kiln_context_check_answers(kiln_context *context, const char *pipeline,
                                       const char *folder)
{
    const struct kiln_loaded_bundle *loaded = NULL;
    const struct kiln_pipeline_record *record = NULL;
    KILN_TRY(kiln_runner_find_pipeline(context, pipeline, &loaded, &record));
    if (!folder) {
        return kiln_answers_check(context, loaded, record);
    }
    char path[PATH_MAX];
    const struct kiln_digest key = key_of(context, loaded->bundle, record->name);
    const int length = snprintf(path, sizeof path, "%s/%016" PRIx64 "%016" PRIx64 ".kiln-passed",
                                folder, key.words[0], key.words[1]);
    if (*folder == 0 || length >= (int)sizeof path) {
        return KILN_INVALID("the folder's name is %s", *folder ? "too long" : "empty");
    }
    if (access(path, F_OK) == 0) {
        return KILN_OK;
    }
    KILN_TRY(kiln_answers_check(context, loaded, record));
    // If the folder cannot be written, the next start only checks again.
    if (kiln_folder_create(folder) == KILN_OK) {
        kiln_file_replace(path, NULL, 0);
    }
    return KILN_OK;
}

// Opens the bundle that a node carries, or that lies beside its model.
#include "provider.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>

static bool is_inside(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/');
}

static OrtStatus *open_beside(const char *model, const char *name, kiln_bundle **bundle)
{
    char given[PATH_MAX];
    char folder[PATH_MAX];
    char joined[2 * PATH_MAX];
    char path[PATH_MAX];
    if (!*model) {
        return fail(ORT_INVALID_ARGUMENT,
                    "the bundle \"%s\" lies beside the model, so load the model by its path, or "
                    "set the session's ep.context_file_path to that",
                    name);
    }
    snprintf(given, sizeof given, "%s", model);
    if (!realpath(dirname(given), folder)) {
        return fail(ORT_NO_SUCHFILE, "cannot find the folder of %s: %s", model, strerror(errno));
    }
    snprintf(joined, sizeof joined, "%s/%s", folder, name);
    if (*name != '/' && !realpath(joined, path)) {
        return fail(ORT_NO_SUCHFILE, "cannot open %s: %s", joined, strerror(errno));
    }
    // A model hub's cache links both files into one folder of blobs.
    const bool is_near =
        *name != '/' &&
        (is_inside(path, folder) || (realpath(model, given) && is_inside(path, dirname(given))));
    return is_near ? from_kiln(kiln_bundle_open(path, bundle))
                   : fail(ORT_INVALID_GRAPH, "\"%s\" is outside the model's folder", name);
}

OrtStatus *bundle_load(struct loaded *loaded, const OrtNode *node, const char *model,
                       kiln_context_options options)
{
    bool is_embedded = false;
    size_t size = 0;
    TRY(read_text(node, "notes", &loaded->name));
    TRY(read_flag(node, "embed_mode", &is_embedded));
    TRY(read_bytes(node, "ep_cache_context", &loaded->bytes, &size));
    TRY(is_embedded ? from_kiln(kiln_bundle_open_memory(loaded->bytes, size, &loaded->bundle))
                    : open_beside(model, loaded->bytes, &loaded->bundle));
    options.bundles = &loaded->bundle;
    options.bundle_count = 1;
    return from_kiln(kiln_context_create(&options, &loaded->context));
}

void bundles_free(struct loaded *loaded)
{
    while (loaded) {
        struct loaded *next = loaded->next;
        if (loaded->context) {
            kiln_context_destroy(loaded->context);
        }
        if (loaded->bundle) {
            kiln_bundle_destroy(loaded->bundle);
        }
        free(loaded->bytes);
        free(loaded->name);
        free(loaded);
        loaded = next;
    }
}

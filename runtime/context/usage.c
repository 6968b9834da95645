// Writes what a context has planned as a manifest.
#include "context/context.h"

#include "base/text.h"

static void add_entry(struct kiln_text *text, const struct kiln_loaded_bundle *loaded,
                      const struct kiln_signature *signature)
{
    const struct kiln_catalog *catalog = &loaded->bundle->catalog;
    kiln_text_add(text, "%s, strategies = { \"general\"", signature->declaration);
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const char *strategy = atomic_load(&loaded->used_kernels[at])
                                   ? kiln_kernel_in_family(&catalog->kernels[at], signature->family)
                                   : NULL;
        if (strategy && strcmp(strategy, "general") != 0) {
            kiln_text_add(text, ", \"%.*s\"", (int)strcspn(strategy, "_"), strategy);
        }
    }
    kiln_text_add(text, " } }\n");
}

kiln_status kiln_context_get_manifest(const kiln_context *context, char *text, size_t capacity,
                                      size_t *length)
{
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_pointer(length, "the result pointer"));
    if (capacity > 0) {
        KILN_TRY(kiln_check_pointer(text, "the text buffer"));
        *text = 0;
    }
    struct kiln_text manifest = {text, capacity, 0};
    for (size_t loaded_at = 0; loaded_at < context->bundle_count; loaded_at++) {
        const struct kiln_loaded_bundle *loaded = &context->bundles[loaded_at];
        const struct kiln_catalog *catalog = &loaded->bundle->catalog;
        const char *last = "";
        for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
            const char *declaration = catalog->pipelines[at].declaration;
            if (atomic_load(&loaded->used_pipelines[at]) && strcmp(declaration, last) != 0) {
                kiln_text_add(&manifest, "%s\n", declaration);
                last = declaration;
            }
        }
        // Default outputs come first, since the first entry of a user's op sets its default.
        for (int is_default = 1; is_default >= 0; is_default--) {
            for (uint32_t at = 0; at < catalog->count[KILN_SIGNATURES]; at++) {
                if (atomic_load(&loaded->used_signatures[at]) &&
                    (catalog->signatures[at].is_default != 0) == is_default) {
                    add_entry(&manifest, loaded, &catalog->signatures[at]);
                }
            }
        }
    }
    *length = manifest.length;
    return KILN_OK;
}

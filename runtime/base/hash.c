#include "base/hash.h"

#include <string.h>

#ifndef __clang_analyzer__ // The analyser would report on xxHash's own code.
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t kiln_checksum(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

void kiln_digest_add(struct kiln_digest *digest, const void *bytes, size_t size)
{
    const XXH128_hash_t part = XXH3_128bits(bytes, size);
    const uint64_t both[] = {digest->words[0], digest->words[1], part.low64, part.high64};
    const XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    *digest = (struct kiln_digest){{joined.low64, joined.high64}};
}

void kiln_digest_add_text(struct kiln_digest *digest, const char *text)
{
    kiln_digest_add(digest, text, strlen(text));
}

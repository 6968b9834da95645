#ifndef KILN_BASE_HASH_H
#define KILN_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

// XXH3, 64 bits.
uint64_t kiln_checksum(const void *bytes, size_t size);

// A 128-bit name for some content. Start from zero, and add each part.
struct kiln_digest {
    uint64_t words[2];
};

void kiln_digest_add(struct kiln_digest *digest, const void *bytes, size_t size);
void kiln_digest_add_text(struct kiln_digest *digest, const char *text);

#endif

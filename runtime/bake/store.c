#include "bake/store.h"

#include "base/numbers.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".kiln-program"

// A file is the stored bytes, then these words. The last is the checksum of those before it.
enum { KEY_LOW, KEY_HIGH, GROUP, KIND, CODEC, SIZE, CHECKSUM, TRAILER_CHECKSUM, TRAILER_WORDS };
enum { TRAILER_SIZE = 8 * TRAILER_WORDS, KEY_DIGITS = 32 };

struct entry {
    char name[KEY_DIGITS + 64];
    struct timespec used;
    uint64_t size;
};

static void path_of(const char *folder, struct kiln_digest key, char *path)
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, folder, key.words[0],
             key.words[1]);
}

bool kiln_store_get(const char *folder, struct kiln_digest key, struct kiln_baked *baked)
{
    char path[PATH_MAX];
    struct kiln_bytes file;
    path_of(folder, key, path);
    if (kiln_file_read(path, KILN_MAX_BLOB_BYTES, &file) != KILN_OK) {
        return false;
    }
    uint64_t words[TRAILER_WORDS] = {0};
    const size_t size = file.size > TRAILER_SIZE ? file.size - TRAILER_SIZE : 0;
    for (size_t word = 0; size > 0 && word < TRAILER_WORDS; word++) {
        words[word] = kiln_load_le(file.data + size + 8 * word, 8);
    }
    if (size == 0 || words[TRAILER_CHECKSUM] != kiln_checksum(file.data + size, TRAILER_SIZE - 8) ||
        words[KEY_LOW] != key.words[0] || words[KEY_HIGH] != key.words[1] ||
        words[CHECKSUM] != kiln_checksum(file.data, size)) {
        free(file.data);
        return false;
    }
    utimensat(AT_FDCWD, path, NULL, 0);
    *baked = (struct kiln_baked){.blob = {.kind = (uint32_t)words[KIND],
                                          .codec = (uint32_t)words[CODEC],
                                          .stored_size = size,
                                          .size = words[SIZE],
                                          .checksum = words[CHECKSUM]},
                                 .stored = file.data,
                                 .group = (uint32_t)words[GROUP]};
    return true;
}

// The temporary files of a writer that was killed count too, so they go in their turn.
static bool describe(DIR *folder, const char *name, struct entry *entry)
{
    struct stat about;
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS || strlen(name) >= sizeof entry->name ||
        strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0 ||
        fstatat(dirfd(folder), name, &about, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    *entry = (struct entry){.used = about.st_mtim, .size = (uint64_t)about.st_size};
    memcpy(entry->name, name, strlen(name) + 1);
    return true;
}

static int newest_first(const void *a, const void *b)
{
    const struct timespec *left = &((const struct entry *)a)->used;
    const struct timespec *right = &((const struct entry *)b)->used;
    if (left->tv_sec != right->tv_sec) {
        return left->tv_sec > right->tv_sec ? -1 : 1;
    }
    return (left->tv_nsec < right->tv_nsec) - (left->tv_nsec > right->tv_nsec);
}

void kiln_store_trim(const char *path, uint64_t limit)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    size_t capacity = 0;
    while (readdir(folder)) {
        capacity++;
    }
    rewinddir(folder);
    // Other processes may add files meanwhile; each of them trims after its own.
    capacity = 2 * capacity + 1;
    struct entry *entries = calloc(capacity, sizeof *entries);
    size_t count = 0;
    for (const struct dirent *file; entries && count < capacity && (file = readdir(folder));) {
        count += describe(folder, file->d_name, &entries[count]);
    }
    if (entries) {
        qsort(entries, count, sizeof *entries, newest_first);
    }
    uint64_t total = 0;
    for (size_t at = 0; at < count; at++) {
        total += entries[at].size;
        if (total > limit) {
            unlinkat(dirfd(folder), entries[at].name, 0);
        }
    }
    free(entries);
    closedir(folder);
}

kiln_status kiln_store_put(const char *folder, uint64_t limit, struct kiln_digest key,
                           const struct kiln_baked *baked)
{
    const struct kiln_blob *blob = &baked->blob;
    if (blob->stored_size + TRAILER_SIZE > limit) {
        return KILN_FAIL(KILN_IO_ERROR, "it alone is larger than the limit of %s", folder);
    }
    const uint64_t words[] = {key.words[0], key.words[1], baked->group,  blob->kind,
                              blob->codec,  blob->size,   blob->checksum};
    uint8_t trailer[TRAILER_SIZE];
    for (size_t word = 0; word < KILN_COUNT(words); word++) {
        kiln_store_le(trailer + 8 * word, 8, words[word]);
    }
    kiln_store_le(trailer + sizeof words, 8, kiln_checksum(trailer, sizeof words));

    char path[PATH_MAX];
    path_of(folder, key, path);
    const struct kiln_bytes parts[] = {{baked->stored, (size_t)blob->stored_size},
                                       {trailer, sizeof trailer}};
    KILN_TRY(kiln_folder_create(folder));
    return kiln_file_replace(path, parts, KILN_COUNT(parts));
}

// Reads the header of a safetensors file: eight bytes that give its length, then JSON that places
// each tensor in the bytes after it.
#ifndef KILN_GEN_SAFETENSORS_H
#define KILN_GEN_SAFETENSORS_H

#include "base/file.h"

#include <kiln/tensor.h>

struct stored_tensor {
    char *name;
    const char *problem; // Why Kiln cannot use it, or null.
    kiln_desc desc;
    uint64_t offset; // From the start of the file.
    uint64_t size;
};

struct stored_tensors {
    struct stored_tensor *items;
    size_t count;
};

// `header` is the JSON, in a file of `file_size` bytes. Messages do not name the file. Free the
// list even after a failure.
kiln_status safetensors_parse(struct kiln_bytes header, uint64_t file_size,
                              struct stored_tensors *tensors);

kiln_status safetensors_read(const char *path, struct stored_tensors *tensors);

void safetensors_free(struct stored_tensors *tensors);

#endif

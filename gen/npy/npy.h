// NumPy's .npy files, versions 1 to 3.
#ifndef KILN_GEN_NPY_H
#define KILN_GEN_NPY_H

#include "base/file.h"

#include <kiln/tensor.h>
#include <stdbool.h>

struct npy {
    kiln_desc desc; // Two raw bytes, which is how ml_dtypes saves bfloat16, read as bf16.
    bool fortran_order;
    struct kiln_bytes elements; // Little-endian. They lie in the file's bytes.
};

// Parses a whole file, and swaps big-endian elements in place. Messages do not name the file.
kiln_status npy_parse(struct kiln_bytes file, struct npy *array);

// NumPy has no bf16 or quantised types, so they are saved as their 16 bits or their quantised
// values.
kiln_type npy_stored_type(kiln_type type);

// Whether a .npy file could begin with these bytes.
bool npy_may_begin(struct kiln_bytes start);

enum { NPY_HEADER_BYTES = 512 };

// What goes before dense, row-major elements. Returns its size.
size_t npy_write_header(const kiln_desc *desc, char header[NPY_HEADER_BYTES]);

#endif

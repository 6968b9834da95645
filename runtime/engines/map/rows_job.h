// The job of map.rows and move.rows.
#ifndef KILN_ENGINES_MAP_ROWS_JOB_H
#define KILN_ENGINES_MAP_ROWS_JOB_H

#include "engines/map/scale_job.h"

// The most axes that map.rows walks. Variant k of move.rows walks 2k + 1.
enum { KILN_ROWS_RANK = 5, KILN_ROWS_VARIANTS = 4 };

// A CPU lays rows up to this long end to end in private memory.
enum { KILN_MAX_BUFFERED_ROW = 256 };

typedef struct {
    kiln_scale scale;
    kiln_walk walk;
    uint32_t row_length;
    uint32_t plane_size; // The elements in the two innermost axes.
    uint32_t cube_size;  // In the three innermost.
    uint32_t buffered;   // Inputs go through private memory.
    int32_t lowest[9];   // The offsets that each operand may be read at.
    int32_t highest[9];
    uint32_t reciprocal; // 2^16 / min(row_length, lanes), rounded up.
    uint32_t dense;      // Bit k: operand k's element i is at base + i. The output is operand 0.
    uint32_t gather;     // Some operand's rows cannot be loaded as vectors.
    uint32_t stream;     // The output is too large to be worth caching.
} kiln_rows_job;

#endif

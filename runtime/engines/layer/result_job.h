// How the product, norm and attention engines describe a result: as a batch of matrices, cut into
// tiles. A matrix's rows run through images, then y, then x.
#ifndef KILN_ENGINES_LAYER_RESULT_JOB_H
#define KILN_ENGINES_LAYER_RESULT_JOB_H

#include "shape/walk.h"

// An operand's first deltas are the batch's walk. The others are plain strides.
enum {
    KILN_BATCH_LEVELS = 4,
    KILN_IMAGE_SLOT = 4,
    KILN_Y_SLOT = 5,
    KILN_X_SLOT = 6,
    KILN_COLUMN_SLOT = 7
};

// A launch's units are numbered by batch item, then by split of k, then by tile.
typedef struct {
    kiln_walk batch;
    kiln_divisor by_width;
    kiln_divisor by_height;
    kiln_divisor by_column_tiles;
    kiln_divisor by_tiles;
    kiln_divisor by_split_k;
    int32_t width;
    int32_t height;
    int32_t rows;
    int32_t columns;
    int32_t tile_rows;
    int32_t tile_columns;
    int32_t row_tiles;
    int32_t column_tiles;
    int32_t split_k; // How many splits k is cut into.
    int32_t k;       // The length of each element's sum.
    uint32_t first;
    uint32_t end;
} kiln_result;

#endif

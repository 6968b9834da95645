// The job of every strategy of the product engine. A sum's index k runs through the window's rows,
// then its columns, then the channels. A matrix product has a window of one.
//
// The input's column slot holds its stride between channels. The weights' image, y and x slots hold
// their strides between the window's rows, its columns and the channels.
#ifndef KILN_ENGINES_PRODUCT_PRODUCT_JOB_H
#define KILN_ENGINES_PRODUCT_PRODUCT_JOB_H

#include "engines/layer/result_job.h"
#include "engines/product/processor_job.h"

// Output i reads the input at i * stride - before + tap * dilation.
typedef struct {
    int32_t source; // The input's extent.
    int32_t extent; // The output's.
    int32_t taps;
    int32_t stride;
    int32_t dilation;
    int32_t before;
    int32_t counted_from; // The positions that an average counts.
    int32_t counted_to;
} kiln_window;

// If k is split, the output is partial sums in the order [item][split][row][column].
typedef struct {
    kiln_result result;
    kiln_window y;
    kiln_window x;
    kiln_divisor by_channels;
    kiln_divisor by_taps; // Along x.
    int32_t channels;
    int32_t k_per_split;
    int32_t summed_splits; // For product.finish.
    uint32_t is_depthwise; // Each column reads the channel of its own number.
    uint32_t is_flat;      // The weights at k lie k channels from the first.
    uint32_t processor;
} kiln_product_job;

#endif

// The job of product.matvec. The column slot of the weights, the scales and the zero points holds
// their stride between columns, and the input's its stride along k.
#ifndef KILN_ENGINES_PRODUCT_MATVEC_JOB_H
#define KILN_ENGINES_PRODUCT_MATVEC_JOB_H

#include "engines/layer/result_job.h"
#include "engines/product/processor_job.h"

// A CPU's work-item keeps this many elements of its rows, each padded to whole chunks.
enum { KILN_KEPT_ELEMENTS = 65536, KILN_LONGEST_CHUNK = 128 };

// On a GPU, this many work-items are the least that share a column.
enum { KILN_LEAST_THREADS = 8 };

typedef struct {
    kiln_result result;
    kiln_divisor by_threads;
    int32_t threads; // They share the k of some columns.
    uint32_t processor;
} kiln_matvec_job;

#endif

// The job of softmax.strided.
#ifndef KILN_ENGINES_SOFTMAX_STRIDED_JOB_H
#define KILN_ENGINES_SOFTMAX_STRIDED_JOB_H

#include "engines/softmax/softmax_job.h"
#include "engines/softmax/thread_group_job.h"

// The most tasks that a CPU works on side by side.
enum { KILN_SOFTMAX_ABREAST = 32 };

// The walk is softmax_job.h's. A task is one chunk of a band of neighbouring rows.
//
// Rows may be cut into several chunks. One launch then writes a partial result for each, which
// is its maximum and its sum, and a later one joins a row's partial results and writes the output.
typedef struct {
    kiln_divisor period[8];
    kiln_divisor by_bands;
    kiln_thread_group thread_group;
    uint32_t levels;
    uint32_t rows;
    uint32_t bands;
    uint32_t tasks;
    uint32_t length;     // Of a row.
    uint32_t chunk;      // Its elements in a task.
    uint32_t slots;      // The partial results of a row.
    uint32_t first_read; // The slots to join. With none, the task reads its chunk.
    uint32_t read_count;
    uint32_t first_written; // The slot of the first chunk.
    uint32_t writes_partials;
    uint32_t inner_rows; // Those along the innermost axis of the walk.
} kiln_softmax_strided_job;

#endif

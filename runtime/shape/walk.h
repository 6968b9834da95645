// How kernels find elements. This file and each strategy's NAME_job.h are compiled twice: as C in
// the runtime, and as OpenCL C in the programs that use them. A kernel takes its job, then a buffer
// and a kiln_operand for the output and for each input, then the op's parameters.
//
// Released bundles hold kernels that read these structs, so no field may move. A strategy that
// needs another layout gets a new job struct and a new revision.
#ifndef KILN_SHAPE_WALK_H
#define KILN_SHAPE_WALK_H

#include <stdint.h>

// For n < 2^31, n / d is (mul_hi(n, multiplier) + n) >> shift.
typedef struct {
    uint32_t multiplier;
    uint32_t shift;
} kiln_divisor;

typedef struct {
    float scale;
    int32_t zero_point;
} kiln_quant;

// Element i of a walk lies at base + i * delta[0] + (i / period[1]) * delta[1] + ...
typedef struct {
    int64_t base;
    int64_t delta[8];
    kiln_quant quant;
} kiln_operand;

// Numbers the elements of a box, innermost axis first.
typedef struct {
    kiln_divisor period[8]; // The product of the k innermost extents.
    uint32_t levels;        // The last period in use.
    uint32_t count;
} kiln_walk;

#endif

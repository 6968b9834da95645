// The flags of a job's `processor`: the instructions that a kernel may use, beyond those that it
// was compiled for.
#ifndef KILN_ENGINES_PRODUCT_PROCESSOR_JOB_H
#define KILN_ENGINES_PRODUCT_PROCESSOR_JOB_H

enum { KILN_HAS_AVX512_VNNI = 1, KILN_HAS_AVX_VNNI = 2 };

#endif

// kiln_border_mode, for kernels.
#ifndef KILN_ENGINES_PAD_MODE_JOB_H
#define KILN_ENGINES_PAD_MODE_JOB_H

#include "shape/walk.h"

enum { KILN_PAD_CONSTANT, KILN_PAD_REPLICATE, KILN_PAD_REFLECT, KILN_PAD_SYMMETRIC };

#endif

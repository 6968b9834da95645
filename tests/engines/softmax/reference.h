#ifndef ENGINES_SOFTMAX_REFERENCE_H
#define ENGINES_SOFTMAX_REFERENCE_H

#include "reference/judge.h"

bool judge_softmax(trial *self);

#endif

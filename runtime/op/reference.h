// How an engine joins `kiln check`. Its reference.c computes the built-in ops plainly, on the host,
// and is linked into the commands but not into the library.
#ifndef KILN_OP_REFERENCE_H
#define KILN_OP_REFERENCE_H

#include "op/call.h"

#include <complex.h>

// What an element stands for. An op that only copies bits may be given any numbers for them.
typedef double _Complex kiln_value;

struct kiln_host_call {
    const struct kiln_call *call;

    // Dense and row-major. The first is the output as it was, with its padding if the op writes
    // that.
    const kiln_value *operands[KILN_MAX_OPERANDS];

    double params[KILN_MAX_PARAMS];
    kiln_value element; // Its option of the kind KILN_OPTION_ELEMENT.
};

// Makes a random call of an op whose inputs must suit each other.
struct kiln_case_generator {
    const struct kiln_op_rules *rules;
    uint64_t (*below)(uint64_t *random, uint64_t count);
    uint64_t *random;

    // To fill in. The inputs need no type. Any further ones will broadcast to the output.
    kiln_desc *inputs;
    size_t input_count;
    kiln_attr *attrs;
    size_t attr_count;
    int64_t (*lists)[KILN_MAX_RANK]; // Room for each attribute's numbers.
};

#define KILN_PICK(generator, ...)                                                                  \
    ((const int64_t[]){__VA_ARGS__})[(generator)->below(                                           \
        (generator)->random, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))]

#define KILN_ADD_INPUT(generator, ...)                                                             \
    ((generator)->inputs[(generator)->input_count++] =                                             \
         kiln_desc_make(KILN_NO_TYPE, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t),          \
                        (int64_t[]){__VA_ARGS__}))

struct kiln_reference {
    // Writes the output, which starts as zeros and is laid out as operands[0] is. False if the op
    // is from a later release.
    bool (*compute)(const struct kiln_host_call *host, kiln_value *output);

    // If its rules have extra inputs: one that suits them, chosen by a random number.
    kiln_desc (*extra_input)(uint64_t random);

    // If its inputs do not just broadcast. Such ops are not timed against a copy, and may round
    // to their type on the way.
    void (*generate_case)(struct kiln_case_generator *generator);
};

// Advances through a shape in row-major order. False after the last index.
static inline bool kiln_next_index(int32_t rank, const int64_t *shape, int64_t *index)
{
    for (int32_t axis = rank - 1; axis >= 0; axis--) {
        if (++index[axis] < shape[axis]) {
            return true;
        }
        index[axis] = 0;
    }
    return false;
}

// An input's element at an index of the call's shape, to which it broadcasts.
static inline kiln_value kiln_value_at(const struct kiln_host_call *host, size_t operand,
                                       const int64_t *index)
{
    const kiln_desc *desc = &host->call->operands[operand].desc;
    const int64_t *own = index + host->call->rank - desc->rank;
    int64_t position = 0;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        position = position * desc->shape[axis] + (desc->shape[axis] > 1 ? own[axis] : 0);
    }
    return host->operands[operand][position];
}

// The value of the call's option of that name, which it must have.
static inline const union kiln_option_value *kiln_option_of(const struct kiln_call *call,
                                                            const char *name)
{
    return &call->options[kiln_option_find(call->rules->options, name) - call->rules->options];
}

#endif

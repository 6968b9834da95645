% -- A vector that is aligned only as its elements are.
% takes(name, type, lanes)
typedef struct __attribute__((packed, may_alias, aligned(${type.size}))) {
    ${vector(type, lanes)} lanes;
} ${name};

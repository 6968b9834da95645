% -- A vector that may lie at any address.
% takes(name, type, lanes)
typedef struct __attribute__((packed, may_alias)) {
    ${vector(type, lanes)} lanes;
} ${name};

// Stores to private memory at any alignment. PoCL's vstore takes several instructions for it.
% takes(name, lanes)
% local V = sum_type(lanes)
typedef struct __attribute__((packed, aligned(4))) {
    ${V} lanes;
} loose_${V};

INLINE void ${name}(${SUM} *to, const ${V} value)
{
    ((loose_${V} *)to)->lanes = value;
}

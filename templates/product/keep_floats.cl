// Stores to private memory at any alignment. PoCL's vstore takes several instructions for it.
% takes(name, lanes)
typedef struct __attribute__((packed, aligned(4))) {
    float${lanes} lanes;
} loose_float${lanes};

INLINE void ${name}(float *to, const float${lanes} value)
{
    ((loose_float${lanes} *)to)->lanes = value;
}

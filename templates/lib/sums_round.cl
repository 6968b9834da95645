// Adding a large constant rounds to the nearest integer faster than rint does. But an embedded device may round toward
// zero, and x87 keeps extra digits.
% takes()
#if defined(__EMBEDDED_PROFILE__) || defined(__i386__)
#define SUMS_ROUND_TO_NEAREST 0
#else
#define SUMS_ROUND_TO_NEAREST 1
#endif

// Draws, stores and compares the elements of a check.
#ifndef KILN_GEN_CHECK_ELEMENTS_H
#define KILN_GEN_CHECK_ELEMENTS_H

#include "op/reference.h"

struct element_format {
    kiln_type type;
    double scale; // 0 unless the type is quantised.
    double zero_point;
    bool is_bits; // Any pattern will do, and must arrive unchanged.
};

struct element_format format_of(const kiln_desc *desc, bool is_bits);

kiln_value element_value(const struct element_format *format, uint64_t bits);

// What values to draw.
struct distribution {
    int64_t reach;   // The largest integer.
    uint64_t rarity; // If not 0, all but one in this many are 1 or -1, so that any order of adding
                     // or multiplying agrees.
    bool is_coarse;  // A few products of f16 values add up exactly in f16, as a phone may add them.
    bool avoids_zero;
};

// Every value is small, and exact in any type of its class.
uint64_t draw_element(uint64_t *random, const struct element_format *format,
                      struct distribution distribution);

// Whether an element is right, against the reference's value. `magnitude` is the largest in the
// output.
bool matches_reference(const struct element_format *format, uint64_t bits, kiln_value expected,
                       double magnitude);

// How far two right results of a float type may differ, as a share of either.
double relative_error(kiln_type type);

// The magnitude that allows for values which were rounded to this type on the way.
double magnitude_after_rounding(kiln_type type, double magnitude);

// Whether an element is right, against the baseline: what the general kernel gave.
bool matches_baseline(const struct element_format *format, uint64_t bits, uint64_t baseline,
                      double magnitude);

// Compares a node's dense result with the general kernel's, and fails with the count of those that
// differ. A layer gives the type of its `terms`, whose sums may round otherwise.
kiln_status compare_results(const struct kiln_geometry *geometry, kiln_type terms,
                            const uint8_t *actual, const uint8_t *general);

// The Euclidean distance between two dense results.
double results_distance(const struct kiln_geometry *geometry, const uint8_t *a, const uint8_t *b);

// Moves a dense result by somewhat more than another device's rounding might: each float a little,
// and a few pixels or codes by 1.
void shake_elements(const struct kiln_geometry *geometry, uint8_t *elements, uint64_t *random);

#endif

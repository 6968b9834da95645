#include "support/number.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

// Returns what follows the number, or null if there is none.
static const char *read_real(const char *text, double *value, bool *overflows)
{
    char *end = NULL;
    errno = 0;
    *value = strtod(text, &end);
    *overflows = *overflows || (errno == ERANGE && isinf(*value));
    return end == text ? NULL : skip_spaces(end + (tolower((unsigned char)*end) == 'f'));
}

static bool append_digit(uint64_t *value, unsigned digit)
{
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

// Whether decimal text, which may have a point and an exponent, is a whole number of 64 bits.
static bool read_whole_decimal(const char *text, uint64_t *value)
{
    const size_t length = strspn(text, "0123456789.");
    const long exponent =
        tolower((unsigned char)text[length]) == 'e' ? strtol(text + length + 1, NULL, 10) : 0;
    if (length == 0 || exponent < -9999 || exponent > 9999) {
        return false;
    }
    long whole_digits = (long)strspn(text, "0123456789") + exponent;
    bool is_whole = true;
    *value = 0;
    for (const char *digit = text; is_whole && digit < text + length; digit++) {
        if (*digit != '.') {
            is_whole =
                whole_digits-- > 0 ? append_digit(value, (unsigned)(*digit - '0')) : *digit == '0';
        }
    }
    while (is_whole && whole_digits-- > 0) {
        is_whole = append_digit(value, 0);
    }
    return is_whole;
}

static bool is_hexadecimal(const char *text)
{
    return text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
}

static bool read_whole(const char *text, uint64_t *value)
{
    if (!is_hexadecimal(text)) {
        return read_whole_decimal(text, value);
    }
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 16);
    return errno == 0 && *skip_spaces(end) == 0;
}

bool number_parse(const char *text, struct number *number)
{
    text = skip_spaces(text);
    const bool is_negative = *text == '-';
    text = skip_spaces(text + (*text == '-' || *text == '+'));
    text = kiln_same_word(text, "true") ? "1" : kiln_same_word(text, "false") ? "0" : text;

    double real = 0;
    double denominator = 1;
    bool overflows = false;
    const char *rest = *text == '-' || *text == '+' ? NULL : read_real(text, &real, &overflows);
    const bool is_fraction = rest && *rest == '/';
    rest = is_fraction ? read_real(rest + 1, &denominator, &overflows) : rest;
    if (!rest || *rest != 0 || denominator == 0) {
        return false;
    }
    uint64_t whole = 0;
    // An integer has no negative zero.
    if (!is_fraction && read_whole(text, &whole) && (!is_negative || whole - 1 <= INT64_MAX)) {
        *number =
            (struct number){is_negative ? kiln_int((int64_t)(0 - whole)) : kiln_uint(whole), false};
        return true;
    }
    real /= denominator;
    const bool is_exact = is_fraction || is_hexadecimal(text)
                              ? fabs(real) < 0x1p53
                              : real == 0 && read_whole(text, &whole);
    *number = (struct number){kiln_real(is_negative ? -real : real),
                              !is_exact && (isfinite(real) || overflows)};
    return true;
}

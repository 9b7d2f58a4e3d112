#include "quantity.h"

#include "macros.h"
#include "text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_TEXT_BYTES = 64 };

typedef struct {
    const char *name;
    double factor;
} Unit;

/* A comma separates thousands only after one to three digits with no leading zero, and before
 * exactly three digits. So 1,5 and 0,125 are refused. */
static bool separates_thousands(const char *text, const char *comma) {
    size_t leading = strspn(text, "0123456789");
    return leading >= 1 && leading <= 3 && text[0] != '0' && text[leading] == ',' &&
           text + strspn(text, "0123456789,") > comma && strspn(comma + 1, "0123456789") == 3;
}

static const char *comma_error_or(const char *text, const char *expected) {
    const char *comma = strchr(text, ',');
    return comma && !separates_thousands(text, comma)
               ? "a comma may only part thousands; write a decimal point, as in 0.125"
               : expected;
}

static bool without_separators(const char *text, char *clean) {
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        bool groups = *at == ',' && separates_thousands(text + strspn(text, " "), at);
        if (length + 1 == MAX_TEXT_BYTES)
            return false;
        bool inside_digits = length > 0 && isdigit((unsigned char)at[1]);
        if (!groups && (*at != '_' || !inside_digits) && (*at != ' ' || inside_digits))
            clean[length++] = *at;
    }
    clean[length] = '\0';
    return true;
}

static bool parse_with_unit(const char *text, const Unit *units, size_t count, double *value) {
    char clean[MAX_TEXT_BYTES], *end = NULL;
    if (!without_separators(text, clean) || strpbrk(clean, "xX") ||
        (!isdigit((unsigned char)clean[0]) && clean[0] != '.'))
        return false;
    *value = strtod(clean, &end);
    if (end == clean)
        return false;
    size_t power_sign = *end == '^' ? 1 : starts_with(end, "**") ? 2 : 0;
    if (power_sign && isdigit((unsigned char)end[power_sign]))
        *value = pow(*value, strtod(end + power_sign, &end));
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(end, units[i].name) == 0) {
            *value *= units[i].factor;
            return true;
        }
    }
    return false;
}

/* Much of Europe writes a thousand as 1.000. A count has no fraction, so this is refused rather
 * than read as 1. */
static const char *refuse_point_for_thousands(const char *text) {
    size_t leading = strspn(text += strspn(text, " "), "0123456789");
    const char *point = text + leading;
    return leading >= 1 && leading <= 3 && *text != '0' && *point == '.' &&
                   strspn(point + 1, "0123456789") == 3 && !point[4 + strspn(point + 4, " B")]
               ? "a point does not part thousands; write it as 1000 or 1,000"
               : NULL;
}

const char *parse_count(const char *text, size_t *count) {
    static const Unit units[] = {{"", 1},      {"k", 1e3},     {"M", 1e6},    {"G", 1e9},
                                 {"Ki", 1024}, {"Mi", 0x1p20}, {"Gi", 0x1p30}};
    double value = 0;
    RETURN_IF_FAILED(refuse_point_for_thousands(text));
    if (!parse_with_unit(text, units, COUNT_OF(units), &value))
        return comma_error_or(text, "expected a count such as 4096, 1e6, 16M or 2^24");
    if (value > 0x1p53)
        return "that is more than 2^53";
    if (fabs(value - round(value)) > 1e-15 * value)
        return "expected a whole number";
    *count = (size_t)round(value);
    return NULL;
}

/* As schedulers and stopwatches write it: 1:30:00, or 2:30 for minutes and seconds. */
static bool parse_clock(const char *text, double *seconds) {
    size_t fields = 0;
    for (*seconds = 0; fields < 3 && isdigit((unsigned char)*text); text++) {
        size_t digits = strspn(text, "0123456789");
        double field = strtod(short_string("%.*s", (int)digits, text).text, NULL);
        if (fields++ > 0 && (digits != 2 || field >= 60))
            return false;
        *seconds = 60 * *seconds + field;
        text += digits;
        if (*text != ':')
            return !*text && fields > 1;
    }
    return false;
}

const char *parse_seconds(const char *text, double *seconds) {
    static const Unit units[] = {{"", 1},      {"s", 1},     {"sec", 1}, {"ms", 1e-3}, {"us", 1e-6},
                                 {"µs", 1e-6}, {"ns", 1e-9}, {"m", 60},  {"min", 60},  {"h", 3600}};
    return (parse_clock(text, seconds) || parse_with_unit(text, units, COUNT_OF(units), seconds)) &&
                   isfinite(*seconds) && *seconds > 0
               ? NULL
               : comma_error_or(text, "expected a time such as 90s, 40ms or 2min");
}

const char *parse_bytes(const char *text, double *bytes) {
    static const Unit units[] = {{"", 1},        {"B", 1},        {"k", 1e3},     {"kB", 1e3},
                                 {"M", 1e6},     {"MB", 1e6},     {"G", 1e9},     {"GB", 1e9},
                                 {"T", 1e12},    {"TB", 1e12},    {"Ki", 0x1p10}, {"KiB", 0x1p10},
                                 {"Mi", 0x1p20}, {"MiB", 0x1p20}, {"Gi", 0x1p30}, {"GiB", 0x1p30},
                                 {"Ti", 0x1p40}, {"TiB", 0x1p40}};
    RETURN_IF_FAILED(refuse_point_for_thousands(text));
    return parse_with_unit(text, units, COUNT_OF(units), bytes) && *bytes <= 0x1p60
               ? NULL
               : comma_error_or(text, "expected bytes such as 4096, 32MiB or 1.5GB");
}

const char *parse_amount(const char *text, double *amount) {
    static const Unit units[] = {{"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},
                                 {"T", 1e12},    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30},
                                 {"flop", 1},    {"kflop", 1e3}, {"Mflop", 1e6}, {"Gflop", 1e9},
                                 {"Tflop", 1e12}};
    return parse_with_unit(text, units, COUNT_OF(units), amount) && *amount <= 1e30
               ? NULL
               : comma_error_or(text, "expected an amount such as 5e7 or 2.5G");
}

const char *parse_share(const char *text, double *share) {
    static const Unit units[] = {{"", 1}, {"%", 0.01}};
    return parse_with_unit(text, units, COUNT_OF(units), share) && *share <= 1
               ? NULL
               : comma_error_or(text, "expected a share up to 100%, such as 30% or 0.3");
}

/* No count starts with a zero, so the comma in 4,096 separates thousands. */
static bool has_comma_before_zero(const char *text) {
    for (; (text = strstr(text, ",0")); text++)
        if (isdigit((unsigned char)text[2]))
            return true;
    return false;
}

const char *parse_counts(const char *text, const char *separators, size_t *counts, size_t max,
                         size_t *found) {
    bool by_commas = !strpbrk(text, separators);
    if (by_commas && has_comma_before_zero(text)) {
        *found = 1;
        return parse_count(text, counts)
                   ? "a comma cannot part both thousands and the numbers; write 1,024 as 1024"
                   : NULL;
    }
    for (*found = 0;; text++) {
        size_t length = strcspn(text, by_commas ? "," : separators);
        if (*found == max)
            return by_commas ? "too many numbers between the commas" : "too many numbers";
        const char *wrong =
            parse_count(short_string("%.*s", (int)length, text).text, &counts[*found]);
        if (wrong || counts[(*found)++] == 0)
            return wrong ? wrong : "each number must be at least 1";
        text += length;
        if (!*text)
            return NULL;
    }
}

const char *parse_extents(const char *shape, size_t *extents, size_t max, size_t *found) {
    return parse_counts(shape, "xX", extents, max, found);
}

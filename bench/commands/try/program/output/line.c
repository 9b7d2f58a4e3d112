#include "line.h"

#include "support/macros.h"
#include "support/random.h"
#include "support/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { SHORTEST_CHECKSUM = 8, MAX_REPEATS = 100000 };

static const char DIGITS[] = "0123456789", HEX_DIGITS[] = "0123456789abcdefABCDEF";

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_sign(char c) {
    return c == '-' || c == '+';
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static uint64_t hash_with(uint64_t hash, char c) {
    return random_bits(hash, (unsigned char)c);
}

static bool skip(LineReader *line, const char *text) {
    bool is_there = *line->at == *text && starts_with(line->at, text);
    line->at += is_there ? strlen(text) : 0;
    return is_there;
}

/* From "&NAME" to the slash that ends a line. NULL if there is none. */
static const char *end_of_namelist(const char *at) {
    at += strspn(at, " ");
    const char *slash = *at == '&' && isupper((unsigned char)at[1]) ? strpbrk(at + 1, "/&") : NULL;
    while (slash && *slash == '/' && slash[1] && !is_one_of(slash[1], "\r\n"))
        slash = strpbrk(slash + 1, "/&");
    return slash && *slash == '/' ? slash + 1 : NULL;
}

LineReader line_reader(const char *start, const char *text_end) {
    LineReader line = {start, start, start + strcspn(start, "\r\n"), .shape = 0};
    while (line.end < text_end && !*line.end)
        line.end += 1 + strcspn(line.end + 1, "\r\n");

    const char *namelist_end = end_of_namelist(start);
    line.is_namelist = namelist_end;
    if (namelist_end)
        line.end = namelist_end;
    else if (skip(&line, "Note: The following floating-point exceptions are signalling") ||
             skip(&line, "IEEE arithmetic exceptions signaled"))
        line.at = line.end;
    else if ((skip(&line, "Fortran STOP") || skip(&line, "STOP")) && line.at < line.end) {
        line.shape = hash_with(0, 'S');
        if (!skip(&line, ": code "))
            skip(&line, ":");
    }
    return line;
}

/* Each of these gives the length of what it finds at the start of a word, or 0. */

static size_t hexadecimal_length(const char *at) {
    if (at[0] == '0' && is_one_of(at[1], "xX") && isxdigit((unsigned char)at[2]))
        return 2 + strspn(at + 2, HEX_DIGITS);
    size_t length = strspn(at, HEX_DIGITS), digits = strspn(at, DIGITS);
    bool is_word = length >= SHORTEST_CHECKSUM && !is_in_word(at[length]);
    bool has_signed_exponent = digits + 1 == length && is_sign(at[length]);
    return is_word && !has_signed_exponent && digits < length ? length : 0;
}

static size_t time_of_day_length(const char *at) {
    size_t length = strspn(at, DIGITS), hours = length;
    while (hours > 0 && hours <= 2 && at[length] == ':' && strspn(at + length + 1, DIGITS) == 2)
        length += 3;
    return length >= hours + 6 ? length : 0;
}

static size_t calendar_name_length(const char *at) {
    static const char names[][4] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun",
                                    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul",
                                    "Aug", "Sep", "Oct", "Nov", "Dec"};
    for (size_t i = 0; isupper((unsigned char)*at) && i < COUNT_OF(names); i++)
        if (strncmp(at, names[i], 3) == 0 && !is_in_word(at[3]))
            return 3;
    return 0;
}

static void make_label(Number *number, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash_with(hash, number->text[i]);
    number->kind = NUMBER_LABEL;
    number->value = (double)(hash >> 11);
    number->length = (int)length;
}

static bool read_label(Number *number) {
    size_t length = hexadecimal_length(number->text);
    length = length ? length : time_of_day_length(number->text);
    length = length ? length : calendar_name_length(number->text);
    if (length)
        make_label(number, length);
    return length;
}

static bool read_non_finite(Number *number) {
    static const char *const names[] = {"nan", "inf", "infinity"};
    const char *at = number->text + is_sign(*number->text);
    for (size_t i = 0; is_one_of(*at, "nNiI") && i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(at, names[i], length) == 0 && !is_in_word(at[length])) {
            number->kind = NUMBER_REAL;
            number->value = i == 0 ? NAN : *number->text == '-' ? -INFINITY : INFINITY;
            number->length = (int)(at + length - number->text);
            return true;
        }
    }
    return false;
}

/* Fortran has D and Q beside E, and leaves the letter out before three digits: 0.1-100. */
static bool read_exponent(const char **text, bool follows_point, int *exponent) {
    const char *at = *text;
    if (is_one_of(*at, "eEdDqQ"))
        at++;
    else if (!follows_point || !is_sign(*at) || strspn(at + 1, DIGITS) != 3 || at[4] == '.')
        return false;
    int sign = *at == '-' ? -1 : 1, size = 0;
    at += is_sign(*at);
    size_t digits = strspn(at, DIGITS);
    if (digits == 0 || digits > 4 || (digits > 2 && !follows_point && !is_sign(at[-1])))
        return false;
    for (; is_digit(*at); at++)
        size = 10 * size + (*at - '0');
    *exponent += sign * size;
    *text = at;
    return true;
}

/* strtod knows neither Fortran's exponents nor where the last printed place lies. */
static bool read_decimal(Number *number) {
    const char *at = number->text + is_sign(*number->text);
    if (!is_digit(at[*at == '.']))
        return false;
    long double digits = 0;
    int exponent = 0;
    for (; is_digit(*at); at++)
        digits = 10 * digits + (*at - '0');
    bool has_point = *at == '.';
    for (at += has_point; is_digit(*at); at++, exponent--)
        digits = 10 * digits + (*at - '0');
    bool is_real = read_exponent(&at, has_point, &exponent) || exponent < 0;

    /* In two steps, since the last place of a tiny number lies below the range of doubles. */
    int half = exponent / 2;
    double root = pow(10, half), rest = exponent % 2 == 0 ? 1 : exponent > 0 ? 10 : 0.1;
    number->kind = is_real ? NUMBER_REAL : has_point ? NUMBER_WITH_POINT : NUMBER_WHOLE;
    number->value = (double)((*number->text == '-' ? -digits : digits) * root * rest * root);
    number->unit = root * rest * root;
    number->length = (int)(at - number->text);
    if (number->kind == NUMBER_WHOLE && digits >= 0x1p53L)
        make_label(number, (size_t)number->length);
    return true;
}

/* A program that picks the unit to suit a timing prints "1.2 s" in one run and "90 ms" in the next,
 * so the prefix goes with the number. Another word's first letter is still compared, as a prefix.
 */
static char take_prefix(LineReader *line) {
    line->at += strspn(line->at, " \t");
    Number next = {.text = line->at};
    if (skip(line, "µ"))
        return 'u';
    if (!is_one_of(*line->at, "numkKMGT") || read_non_finite(&next) || read_label(&next))
        return 0;
    return *line->at++;
}

static bool is_repeat_count(const Number *number) {
    return number->kind == NUMBER_WHOLE && number->value >= 2 && number->value <= MAX_REPEATS &&
           !isalpha((unsigned char)number->text[number->length + 1]);
}

bool line_take_number(LineReader *line, Number *number) {
    for (; line->at < line->end; line->at++) {
        char c = *line->at;
        if (c == ' ' || c == '\t' || (line->is_namelist && is_one_of(c, ",'\"\r\n")))
            continue;
        *number = (Number){.text = line->at};
        bool starts_word = line->at == line->start || !is_in_word(line->at[-1]);
        if ((starts_word && (read_label(number) || read_non_finite(number))) ||
            read_decimal(number)) {
            if (line->is_namelist && line->at[number->length] == '*' && is_repeat_count(number)) {
                line->repeats = (int)number->value - 1;
                line->at += number->length;
                continue;
            }
            line->shape = hash_with(line->shape, '0');
            if (line->repeats > 0) {
                line->repeats--;
                return true;
            }
            line->at += number->length;
            number->prefix = line->is_namelist ? 0 : take_prefix(line);
            return true;
        }
        line->shape = hash_with(line->shape, c);
    }
    return false;
}

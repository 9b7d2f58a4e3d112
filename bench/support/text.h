/* Short strings in fixed arrays, and numbers as people read them. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include "error.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

static inline bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Both cut the text off where the array ends. */
void text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);
#define APPEND(array, ...) text_append(array, sizeof(array), __VA_ARGS__)
#define SET_TEXT(array, ...) ((array)[0] = '\0', APPEND(array, __VA_ARGS__))

/* Characters, not bytes. */
size_t text_width(const char *text);
/* Prints with control characters as spaces, so that stored text cannot steer a terminal. */
void text_print(FILE *out, const char *text);
/* Prints `lead`, then the text broken into lines that are indented as far as the lead is wide. */
void text_print_wrapped(FILE *out, const char *lead, const char *text);

/* Returned by value, so that `format_seconds(t).text` can be an argument of printf. */
typedef struct {
    char text[96];
} ShortString;

typedef struct {
    char text[768];
} LongString;

ShortString short_string(const char *format, ...) PRINTF_LIKE(1);
ShortString format_figure(double value);     /* three digits: 0.0412, 5.92, 7,500 */
ShortString format_count(double count);      /* 512, 4,096, 65.5k, 16.8M */
ShortString format_seconds(double seconds);  /* 53.0 µs */
ShortString seconds_or_dash(double seconds); /* "-" for NaN */
ShortString format_bytes(double bytes);      /* 64 MiB */
ShortString format_rate(double per_second, const char *unit); /* 45.0 GB/s */
ShortString format_ratio(double ratio);                       /* 5.92× */
ShortString format_percent(double share);
/* 1.00 ms becomes 1 ms. */
ShortString without_trailing_zeros(ShortString figure);

#endif

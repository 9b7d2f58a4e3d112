/* Quantities as people type them. Each returns NULL, or what is wrong with the text. */
#ifndef SUPPORT_QUANTITY_H
#define SUPPORT_QUANTITY_H

#include <stddef.h>

/* A whole number up to 2^53: 4096, 1e6, 2^24, 16M (decimal), 16Mi (binary), 1_000 or 1,000. */
const char *parse_count(const char *text, size_t *count);
/* 90, 90s, 40ms, 2min, 1.5h. */
const char *parse_seconds(const char *text, double *seconds);
/* From 0 to 2^60: 4096, 32MiB, 1.5GB, 16G (decimal). */
const char *parse_bytes(const char *text, double *bytes);
/* Any amount from 0 to 1e30: 5e7, 2.5G, 3 TFLOP. */
const char *parse_amount(const char *text, double *amount);
/* From 0 to 1: 30% or 0.3. */
const char *parse_share(const char *text, double *share);
/* At most `max` counts, each at least 1, with one of `separators` between them. Commas separate
 * the counts if the text has no such separator, and else their thousands: 64,32 or 1,024x32. */
const char *parse_counts(const char *text, const char *separators, size_t *counts, size_t max,
                         size_t *found);
/* The same for a shape, such as "64x1000x32". */
const char *parse_extents(const char *shape, size_t *extents, size_t max, size_t *found);

#endif

/* Arrays of numbers in binary: a header, which npy.c or idx.c reads, and then the values. */
#ifndef ARRAYS_ARRAY_H
#define ARRAYS_ARRAY_H

#include "breakeven.h"
#include "source.h"

enum { MAX_DIMENSIONS = 64 };

typedef struct {
    char kind; /* as NumPy has them: b for bool, u, i or f */
    bool big_endian, fortran_order;
    size_t value_bytes;
    size_t dimensions, lengths[MAX_DIMENSIONS];
} Layout;

bool npy_starts(const unsigned char *head);
bool npy_read_header(Source *source, Layout *layout, Error *error);
bool idx_starts(const unsigned char *head);
bool idx_read_header(Source *source, Layout *layout, Error *error);

/* The first dimension gives the rows, and the others together the columns. */
bool array_read(Source *source, const Layout *layout, BeTable *table, Error *error);

static inline uint64_t bits_at(const unsigned char *bytes, size_t count, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits = bits << 8 | bytes[big_endian ? i : count - 1 - i];
    return bits;
}

#endif

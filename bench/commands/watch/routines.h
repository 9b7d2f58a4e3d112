/* The library routines whose shapes `watch` reads. The probe and the judge share this table. */
#ifndef WATCH_ROUTINES_H
#define WATCH_ROUTINES_H

#include "counters.h"
#include "traits.h"

/* Its arguments are spelt as Fortran has them, a letter each, as far as they matter:
 *
 *   m n k   sizes            ~   a scalar            s   the side, left or right
 *   a b c   arrays           =   beta, a scalar      j   the job; N leaves out the vectors
 *   .       anything else    r   a real scalar       w   the workspace's length, or -1 to ask
 *
 * The other texts are products of sizes, with p for the lesser of m and n, and t for their total.
 * A missing m is n, and a missing c is b, or else a. */
typedef struct {
    const char *name, *arguments;
    const char *shape;
    const char *arrays[3]; /* the numbers in a and b, which are read, and in c, which is written */
    Operation operation;
    const char *problem; /* the shape of that operation which does at least as much work */
} Routine;

/* They count from 1, and those from BLAS and LAPACK come after these. The last has no name. */
enum { ROUTINE_TRANSFORM = 1, ROUTINE_SORT, FIRST_ALGEBRA };
extern const Routine routines[];

/* The size that a letter stands for. */
static inline uint64_t size_named(char letter, const uint64_t sizes[3]) {
    uint64_t m = sizes[0], n = sizes[1];
    switch (letter) {
    case 'm':
        return m;
    case 'n':
        return n;
    case 'k':
        return sizes[2];
    case 'p':
        return m < n ? m : n;
    case 't':
        return m + n;
    default:
        return 1;
    }
}

#endif

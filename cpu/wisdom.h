/* What FFTW's trials found, which it calls wisdom. Trials take seconds, so each plan's wisdom is
 * kept in a file of its own in the user's cache, with the time that it took to find. */
#ifndef CPU_WISDOM_H
#define CPU_WISDOM_H

#include "support/text.h"

typedef struct {
    const char *prefix;  /* of FFTW's routines for one precision, such as fftwf */
    ShortString problem; /* fit for a file's name */
} WisdomKey;

/* Gives FFTW the wisdom, and returns the seconds that its trials took; or 0 if there is none. */
double wisdom_load(WisdomKey key);
/* Stores all that FFTW knows now. If the cache cannot be written, the next run plans again. */
void wisdom_save(WisdomKey key, double trials_s);

#endif

/* How near a result comes to the machine's measured ceilings. */
#ifndef ANALYSIS_ROOF_H
#define ANALYSIS_ROOF_H

#include "curves.h"

typedef enum { ROOF_NONE, ROOF_LAUNCH, ROOF_ARITHMETIC, ROOF_MEMORY, ROOF_LINK } RoofKind;
extern const char *const roof_names[];

/* The ceiling that would take longest over this case alone, and that time / the measured one. */
typedef struct {
    RoofKind kind;
    double share;
} Roof;

Roof roof_of(const Results *results, const Result *result);

/* The highest value of that name, among rows with that many threads (0 for any) and at least that
 * many bytes; failing that, the one with the most bytes. NaN if there is none. */
double ceiling_of(const Results *results, BeSide side, const char *name, size_t threads,
                  double least_bytes);
/* Flops a second, in "f32" or "f64", with all threads. */
double peak_flops(const Results *results, BeSide side, const char *dtype);

#endif

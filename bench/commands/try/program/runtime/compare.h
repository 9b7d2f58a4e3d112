/* Compares what the GPU wrote with what the CPU did, element by element. */
#ifndef TRY_PROGRAM_RUNTIME_COMPARE_H
#define TRY_PROGRAM_RUNTIME_COMPARE_H

#include "shadow.h"

typedef struct {
    size_t elements, differing;
    size_t borderline; /* of those that differ: reals that are off by not many times their slack */
    size_t jumps;      /* whole numbers that other rounding has changed */
    double first_expected, first_found;
} Comparison;

/* Each adds one page's figures. A real may be off by the tolerance times its own size, and by a few
 * times its slack. */
void be_compare_page(const Changes *changes, const unsigned char *found, double tolerance,
                     bool has_f32, Comparison *comparison);
/* `found` is the page after a run on the CPU that rounded differently. */
void be_widen_slack(Changes *changes, const unsigned char *found, Comparison *comparison);

#endif

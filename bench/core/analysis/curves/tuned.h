/* Tuned copies: the faster of plain and staged ones. Everything else reads the slot MODE_TUNED,
 * which is empty where they were not measured. */
#ifndef ANALYSIS_CURVES_TUNED_H
#define ANALYSIS_CURVES_TUNED_H

#include "curve.h"

/* The mode that tuned copies use, given both times. */
Mode tuned_choice(double plain_s, double staged_s);
/* Fills the slot MODE_TUNED of a curve's points, once their speed-ups are known. */
void tuned_fill(Point *points, size_t count);

#endif

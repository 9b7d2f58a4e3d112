/* Tuned copies along a curve. */
#ifndef ANALYSIS_TUNED_H
#define ANALYSIS_TUNED_H

#include "curve.h"

/* Fills the slot MODE_TUNED of a curve's points, once their modes are judged. */
void tuned_fill(Point *points, size_t count);

#endif

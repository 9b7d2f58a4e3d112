/* Compares what the GPU wrote with what the CPU did, element by element. */
#ifndef TRY_PROGRAM_RUNTIME_COMPARE_H
#define TRY_PROGRAM_RUNTIME_COMPARE_H

#include "rounding.h"
#include "shadow.h"

/* Each adds one page's figures to the tally. */
void be_compare_page(const Changes *changes, const unsigned char *found, Leeway leeway,
                     Tally *tally);
/* `found` is the page after a run on the CPU that rounded differently. */
void be_widen_slack(Changes *changes, const unsigned char *found, Tally *tally);

#endif

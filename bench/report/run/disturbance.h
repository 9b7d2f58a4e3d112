/* Times leave the disturbed rounds out, so a report says apart how many there were. */
#ifndef REPORT_RUN_DISTURBANCE_H
#define REPORT_RUN_DISTURBANCE_H

#include "core/analysis/analysis.h"

/* Empty if no round was disturbed. */
LongString disturbance_sentence(const Analysis *analysis);

#endif

/* Which plots a run gets, and the numbers in each. */
#ifndef REPORT_FIGURES_FIGURES_H
#define REPORT_FIGURES_FIGURES_H

#include "core/analysis/analysis.h"
#include "report/plot.h"

extern const Colour mode_colours[MODE_SLOTS];

/* In curve_figures.c: those of one sweep. */
void figures_of_curve(Gallery *gallery, const Analysis *analysis, const Curve *curve);
/* In machine_figures.c: the roofline, divergence, energy and estimates. */
void figures_of_machine(Gallery *gallery, const Analysis *analysis);

static inline Span widened(Span span, double below, double above) {
    return (Span){span.low / below, span.high * above};
}

#endif

/* The tables that follow a run's headline, the same in the terminal and on the page. */
#ifndef REPORT_RUN_SECTIONS_H
#define REPORT_RUN_SECTIONS_H

#include "core/analysis/analysis.h"
#include "report/table.h"

typedef struct {
    const char *heading;
    Table (*build)(const Analysis *); /* it may have no rows */
    const char *terms;                /* what the page says of the words in it */
} Section;

extern const Section headline_section;
/* Ends with one that has no heading. */
extern const Section detail_sections[];

#endif

#ifndef REPORT_RUN_PAGE_H
#define REPORT_RUN_PAGE_H

#include "core/analysis/analysis.h"
#include "report/plot.h"

/* Writes one page that needs no other file. Without a gallery, it has no plots. */
bool page_write(const Analysis *analysis, const Gallery *gallery, const char *path, Error *error);

#endif

#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "analysis/analysis.h"
#include "plot.h"

/* Writes one page that needs no other file. Without a gallery, it has no plots. */
bool page_write(const Analysis *analysis, const Gallery *gallery, const char *path, Error *error);

#endif

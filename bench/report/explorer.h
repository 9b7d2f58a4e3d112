/* The part of the page in which a reader moves through the results. plots/explorer.js works it;
 * without JavaScript, and in print, it is not shown. */
#ifndef REPORT_EXPLORER_H
#define REPORT_EXPLORER_H

#include "core/analysis/analysis.h"
#include "html.h"

void explorer_add(Page *page, const Analysis *analysis);

#endif

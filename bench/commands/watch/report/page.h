/* The answer to `watch` as a page that may be published. */
#ifndef WATCH_REPORT_PAGE_H
#define WATCH_REPORT_PAGE_H

#include "commands/watch/analysis/gains.h"

bool write_gains_page(const Gains *gains, const char *path, Error *error);

#endif

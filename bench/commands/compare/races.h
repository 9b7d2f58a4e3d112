/* The part of the page that draws each node's time and cost, size by size. */
#ifndef COMPARE_RACES_H
#define COMPARE_RACES_H

#include "comparison.h"
#include "report/html.h"

/* The first workload that nodes compete in, at its largest size with a rival. */
void races_add_example(Page *page, const Comparison *comparison);
/* A section for each workload. */
void races_add_all(Page *page, const Comparison *comparison);

#endif

/* What would change an estimate's verdict. */
#ifndef REPORT_FLIPS_H
#define REPORT_FLIPS_H

#include "analysis/outlook.h"
#include "table.h"

/* Its columns are a topic and a text. */
Table flips_table(const Outlook *outlook);

#endif

/* What would change an estimate's verdict. */
#ifndef ESTIMATE_FLIPS_H
#define ESTIMATE_FLIPS_H

#include "core/analysis/model/outlook.h"
#include "report/table.h"

/* Its columns are a topic and a text. */
Table flips_table(const Outlook *outlook);

#endif

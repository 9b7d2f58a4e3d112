/* One sweep in detail. */
#ifndef REPORT_RUN_VARIANT_TABLE_H
#define REPORT_RUN_VARIANT_TABLE_H

#include "core/analysis/analysis.h"
#include "report/table.h"

/* Every case at one point, with its share of the roof. `brief` leaves out the GPU's middle rungs.
 */
Table variant_table(const MachineModel *model, const Point *point, bool brief);
/* At each size, the calls that data must stay on the GPU for. */
Table reuse_table(const MachineModel *model, const Curve *curve);

#endif

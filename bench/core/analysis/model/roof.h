/* How near a result comes to the machine's measured ceilings. */
#ifndef ANALYSIS_MODEL_ROOF_H
#define ANALYSIS_MODEL_ROOF_H

#include "machine_model.h"

typedef enum { ROOF_NONE, ROOF_LAUNCH, ROOF_ARITHMETIC, ROOF_MEMORY, ROOF_LINK } RoofKind;

/* The ceiling that would take longest over this case alone, and that time / the measured one. */
typedef struct {
    RoofKind kind;
    double share;
} Roof;

/* From this share up, the roof is taken for what limits a case. */
static const double near_roof = 0.3;

Roof roof_of(const MachineModel *model, const Result *result);

#endif

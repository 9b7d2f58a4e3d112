/* A sweep cut into ranges, by who wins there. */
#ifndef ANALYSIS_CURVES_ZONES_H
#define ANALYSIS_CURVES_ZONES_H

#include "curve.h"

typedef enum {
    ZONE_CPU,
    ZONE_KEPT,    /* the GPU wins only with the data kept there */
    ZONE_COPIES,  /* it wins with tuned copies paid */
    ZONE_UNCLEAR, /* too close to call */
    ZONE_KINDS,
} ZoneKind;

typedef struct {
    ZoneKind kind;
    double from, to; /* positions */
} Zone;

enum { MAX_CHANGES = 16 };
typedef struct {
    Zone zones[2 * MAX_CHANGES];
    size_t count;
} Zones;

/* They cover what was measured both with copies and with the data kept. A zone ends at a
 * break-even's best guess, or else halfway between two points with different winners. */
Zones zones_of(const Curve *curve);

#endif

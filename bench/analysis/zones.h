/* A sweep cut into stretches, by who wins there. */
#ifndef ANALYSIS_ZONES_H
#define ANALYSIS_ZONES_H

#include "curve.h"

typedef enum {
    ZONE_CPU,
    ZONE_KEPT,    /* the GPU wins only with the data kept there */
    ZONE_COPIES,  /* it wins with tuned copies paid */
    ZONE_UNCLEAR, /* too close to call, or the lead changes more than once */
    ZONE_KINDS,
} ZoneKind;

typedef struct {
    ZoneKind kind;
    double from, to; /* positions */
} Zone;

/* Each of the two modes cuts twice at most. */
typedef struct {
    Zone zones[5];
    size_t count;
} Zones;

/* None without both sides at two positions. A zone ends at a break-even's best guess. */
Zones zones_of(const Curve *curve);

/* The CPU's best time for a call there, read between the measured points. */
double cpu_time_at(const Curve *curve, double position);

#endif

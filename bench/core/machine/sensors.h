/* The GPU's own sensors, through NVML. The library comes with the driver and is loaded at run time;
 * whatever it cannot tell is NaN. */
#ifndef MACHINE_SENSORS_H
#define MACHINE_SENSORS_H

#include "support/text.h"

typedef enum {
    SENSOR_JOULES, /* a running total, which ticks only every 20 to 100 ms */
    SENSOR_BUSY_PERCENT,
    SENSOR_CELSIUS,
    SENSOR_LIMIT_WATTS,
    SENSOR_LINK_GENERATION,
    SENSOR_LINK_LANES,
    SENSOR_RATED_GENERATION,
    SENSOR_RATED_LANES,
} Sensor;

/* Call before starting the GPU: the busy share is of up to a second past, our own work included. */
void sensors_look_before_start(void);
void sensors_open(const char *pci_id);
bool sensors_is_open(void);
double sensors_busy_before_percent(void);
double sensors_read(Sensor sensor);
/* Empty if unknown. */
ShortString sensors_driver(void);
/* What is holding the clocks down just now: "power", "heat", "hardware" or "". */
const char *sensors_throttling(void);

#endif

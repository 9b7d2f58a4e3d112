/* The one loop that plays a schedule on the GPU. */
#ifndef MEASURE_PLAY_H
#define MEASURE_PLAY_H

#include "case.h"

/* One call. The context is the runner. */
const char *play_schedule(void *context);
/* For all calls so far, where the schedule itself does not wait. */
const char *play_wait(void *context);
/* Touches each page that the bytes lie in. */
void touch_pages(volatile char *bytes, size_t count, bool writing);

#endif

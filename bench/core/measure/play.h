/* The one loop that plays a schedule on the GPU. */
#ifndef MEASURE_PLAY_H
#define MEASURE_PLAY_H

#include "case.h"

/* One call. The context is the runner. */
const char *play_schedule(void *context);
/* For all calls so far, where the schedule itself does not wait. */
const char *play_wait(void *context);
/* A BeCall's `copy`. It is plain under `pageable`, and otherwise staged if it is large. */
const char *play_own_copy(const BeCall *call, void *to, const void *from, size_t bytes, bool up);
/* Touches each page that the bytes lie in. */
void touch_pages(volatile char *bytes, size_t count, bool writing);

#endif

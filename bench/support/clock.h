/* The one clock that times both sides. The tests link a virtual one instead. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

double clock_now_s(void);
/* Keeps this thread busy for that long, and touches no data. */
void clock_spin(double seconds);

#endif

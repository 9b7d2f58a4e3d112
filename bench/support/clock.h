/* The one clock that times both sides. The tests link a virtual one instead. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

double clock_now_s(void);

#endif

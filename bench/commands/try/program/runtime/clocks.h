#ifndef TRY_PROGRAM_RUNTIME_CLOCKS_H
#define TRY_PROGRAM_RUNTIME_CLOCKS_H

/* The true time. The program's own clocks are wrong in RUN_COUNTED and RUN_CHECKED. */
double be_now_s(void);

#endif

#ifndef TRY_PROGRAM_RUNTIME_CLOCKS_H
#define TRY_PROGRAM_RUNTIME_CLOCKS_H

#include "../device/clocks.h"

/* The true time. The program's own clocks are wrong in RUN_COUNTED and RUN_CHECKED. */
double be_now_s(void);

/* For a region that starts now. */
RegionClocks be_region_clocks(void);
/* So that the program's clocks do not fall behind what a region was told. */
void be_clocks_jump(int64_t ns);

#endif

#include "sections.h"

#include "shifts.h"
#include "verdicts.h"

const Section headline_section = {"The GPU starts to win at this size", breakeven_table,
                                  breakeven_meaning};

const Section detail_sections[] = {
    {"Its speed-up over the best CPU code at the largest size, with the 95% interval",
     speedup_table, "A speed-up is the CPU's time over the GPU's, so the GPU wins above 1×."},
    {"In a program the break-evens move: on cold data, after other work, and with calls queued",
     situations_table,
     "Elsewhere on this page, calls are hot: they follow each other at once. A cold call finds its "
     "data in no cache. An occasional one comes after 20 ms of serial work, when the other threads "
     "are asleep. Queued calls on kept data share one wait at the end. The factor says how far the "
     "break-even moves."},
    {"The break-evens with a CPU up to 1.5× slower or faster (worked out, not measured)",
     sensitivity_table, NULL},
    {"The break-evens with other ways of moving the data", other_modes_table, other_modes_meaning},
    {0}};

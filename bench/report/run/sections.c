#include "sections.h"

#include "shifts.h"
#include "verdicts.h"

const Section headline_section = {"The GPU starts to win at this size", breakeven_table};

const Section detail_sections[] = {
    {"Its speed-up over the best CPU code at the largest size, with the 95% interval",
     speedup_table},
    {"In a program the break-evens move: on cold data, after other work, and with calls queued",
     situations_table},
    {"The break-evens with a CPU up to 1.5× slower or faster (worked out, not measured)",
     sensitivity_table},
    {"The break-evens with other ways of moving the data", other_modes_table},
    {0}};

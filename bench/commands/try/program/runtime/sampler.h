#ifndef TRY_PROGRAM_RUNTIME_SAMPLER_H
#define TRY_PROGRAM_RUNTIME_SAMPLER_H

#include <stdint.h>

/* From now on, fills in the exchange's places with where the calling thread spends its time. */
void be_sampler_start(void);
/* Of the whole process so far. To fetch a page from the GPU is one. */
uint64_t be_page_faults(void);

#endif

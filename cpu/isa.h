/* The instruction sets that this processor has, as far as a build of cpu/ needs them. */
#ifndef CPU_ISA_H
#define CPU_ISA_H

#include <stdbool.h>

bool processor_has_avx2(void);
bool processor_has_avx512(void);

#endif

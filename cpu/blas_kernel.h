/* OpenBLAS and BLIS choose their kernels by the processor's model number. On a model that is newer
 * than they are, they fall back on old kernels, and run at a half or a quarter of their speed. */
#ifndef CPU_BLAS_KERNEL_H
#define CPU_BLAS_KERNEL_H

#include "support/text.h"

/* dlopen, with a kernel for this processor's vectors. A kernel that the user has named is kept. */
void *blas_kernel_open(const char *name, int flags);
/* The kernel that a library uses, or "unknown". */
ShortString blas_kernel_of(void *handle);
/* The kernel that the library last opened had chosen by itself, if we replaced it; else "". */
ShortString blas_kernel_replaced(void);

#endif

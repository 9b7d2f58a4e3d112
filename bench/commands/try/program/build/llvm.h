/* Finds LLVM, and the parts of it and of CUDA that a build needs. */
#ifndef TRY_PROGRAM_BUILD_LLVM_H
#define TRY_PROGRAM_BUILD_LLVM_H

#include "words.h"

typedef struct {
    const char *prefix, *version;
    const char *config, *clang; /* programs */
    const char *omp_header, *omp_module, *omp_library;
    const char *flang; /* it and its runtime are looked for only if they are needed */
    Words fortran_runtime;
    const char *libclang;
} Llvm;

typedef enum { LLVM_FOR_C, LLVM_FOR_FORTRAN, LLVM_FOR_FUNCTION } LlvmUse;

/* The error has the command that installs what is missing. */
bool llvm_find(LlvmUse use, Llvm *llvm, Error *error);
/* The GPU's maths library, as bitcode; "" if there is none. */
const char *libdevice_find(const Llvm *llvm);

#endif

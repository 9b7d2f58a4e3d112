/* The earlier way to try one function: our own reader of C, which writes CUDA for nvcc. It is kept
 * only to be raced against ../function/ on a GPU (`make peers`), and can mistranslate. */
#ifndef TRY_TRANSLATOR_H
#define TRY_TRANSLATOR_H

#include "commands/try/function/compile.h"

/* By BREAKEVEN_TRANSLATOR in the environment. */
bool translator_is_chosen(void);
bool translator_compile(const Compilation *compilation, Compiled *compiled, Error *error);

#endif

/* The ways to run the user's function. Each decides where a loop runs, and copies an array to a
 * side only when that side needs it and the other has changed it. */
#ifndef RUNTIME_VARIANTS_H
#define RUNTIME_VARIANTS_H

#include "commands/try/translator/study.h"

extern __attribute__((visibility("default"))) LoopStudy breakeven_loops;

void variants_add(BeRegistrar *registrar);

#endif

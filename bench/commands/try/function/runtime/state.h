/* The file's own variables, which last from one call to the next. Each build has its own. */
#ifndef TRY_FUNCTION_RUNTIME_STATE_H
#define TRY_FUNCTION_RUNTIME_STATE_H

#include "commands/try/function/include/loop.h"

/* Back to what the file gives them. */
void state_reset(const LoopBuild *build);
/* state_restore goes back to this moment. It must find each call to change the same variables. */
void state_save(const LoopBuild *build);
void state_restore(const LoopBuild *build);

size_t state_bytes(const LoopBuild *build);
uint64_t state_hash(const LoopBuild *build);

#endif

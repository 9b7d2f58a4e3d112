/* Local variables that must not lie on the processor's own stack. */
#ifndef TRY_PROGRAM_OFFLOAD_STACK_H
#define TRY_PROGRAM_OFFLOAD_STACK_H

#include "ir.h"

/* Its size, or -1 if that is known only as the program runs. */
int64_t local_bytes(Value variable);
/* flang puts variables of a fixed size anywhere. Only at the start can LLVM keep them in registers.
 */
void locals_gather(Value function);
/* Takes the chosen variables, and all whose size varies, from PREFIX_push instead. PREFIX_mark and
 * PREFIX_release give them back. */
void locals_move(Value function, Values chosen, const char *prefix);

#endif

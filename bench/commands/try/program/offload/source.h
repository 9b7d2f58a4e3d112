/* Places and names as they are in the user's source. */
#ifndef TRY_PROGRAM_OFFLOAD_SOURCE_H
#define TRY_PROGRAM_OFFLOAD_SOURCE_H

#include "ir.h"

/* "hydro.c:120". Within a system header's inlined function, it is the place of the call. */
const char *source_place(Value instruction);
/* The optimiser leaves what it has merged with no line. This then gives the next line. */
const char *source_place_near(Value instruction);
/* Of the directive behind a call of libomp. */
const char *source_place_of_directive(Value call);
const char *source_name(Value function);

/* clang names a variable's values as it was written, but adds a number if that name is taken. This
 * sets the number apart, and must come before the variables are optimised away. */
void source_restore_names(Value function);
/* Empty for the compiler's own variables, and for all of flang's. */
const char *source_variable_name(Value value);
/* A region's entry gives the pointer to each shared variable its name, a dot and this. */
#define SHARED_SUFFIX "shared"
/* Of the variable that an instruction writes to, and of a local one. Empty if it is not known. */
const char *source_written_name(Value write, Value pointer);
const char *source_local_name(Value variable);

#endif

/* The ways to run the user's function, as a plug-in's variants. */
#ifndef TRY_FUNCTION_RUNTIME_VARIANTS_H
#define TRY_FUNCTION_RUNTIME_VARIANTS_H

#include "breakeven.h"

void variants_add(BeRegistrar *registrar);

#endif

#ifndef TRY_PROGRAM_OFFLOAD_REDUCTIONS_H
#define TRY_PROGRAM_OFFLOAD_REDUCTIONS_H

#include "ir.h"

/* Turns each reduction in a region into a call of be_reduce. Returns the local variables that other
 * threads will read. A reduction that cannot be turned stays a call of be_reduce_list. */
Values reductions_lower(Value entry);

#endif

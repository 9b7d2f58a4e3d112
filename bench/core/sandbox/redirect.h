#ifndef SANDBOX_REDIRECT_H
#define SANDBOX_REDIRECT_H

#include "detour.h"

/* Decides what runs in place of the call that a thread has asked for, so that it acts on the
 * overlay. It adds nothing to the detour if the call can run as it is. */
void redirect_call(Detour *detour);

#endif

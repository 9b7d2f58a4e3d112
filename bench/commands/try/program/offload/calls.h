/* A kernel has all that it calls inlined. These steps widen what can be. */
#ifndef TRY_PROGRAM_OFFLOAD_CALLS_H
#define TRY_PROGRAM_OFFLOAD_CALLS_H

#include "ir.h"

/* Links in device/fortran.c, and sends it the calls that it has a function for. */
void calls_port_fortran(Module module, Module ported);

/* A recursive function becomes one that can be inlined, and that only recurs by a further call.
 * std::sort, for one, never does with a short array. */
void calls_peel_recursion(Value function);

/* The functions that regions might call through pointers. Each gets a variable in the host's module
 * that holds its address there. */
Values calls_find_targets(Module host);
/* Each call through a pointer first tries those of the targets that are of its type. False if there
 * is no such call. */
bool calls_try_targets(Value entry, Values targets);

/* An address that a region stores may be called long after it, so it must be the host's. */
void calls_use_host_addresses(Value function, Module host);

#endif

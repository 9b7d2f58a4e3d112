/* Ties each name in a function to its declaration there. */
#ifndef LOOPS_SCOPES_H
#define LOOPS_SCOPES_H

#include "syntax.h"

/* Sets the tokens' variables, which it takes from `*room`. */
bool scopes_resolve(Span parameters, Span body, Variable **room, Error *error);

#endif

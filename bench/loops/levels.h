/* The loops of a nest. */
#ifndef LOOPS_LEVELS_H
#define LOOPS_LEVELS_H

#include "nest.h"

/* Sets the nest's levels, depth and body, from its statement. */
bool levels_read(Nest *nest, Error *error);

#endif

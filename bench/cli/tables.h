/* Reads each --input as its flags, its workloads and the model ask, and says what was read. */
#ifndef CLI_TABLES_H
#define CLI_TABLES_H

#include "sweeps.h"

/* The sweeps come with their registry and their model. */
bool tables_read(const Options *options, Sweeps *sweeps, Error *error);

#endif

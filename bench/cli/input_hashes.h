/* A hash of what the user's files held, so that a resumed run notices when one has changed. */
#ifndef CLI_INPUT_HASHES_H
#define CLI_INPUT_HASHES_H

#include "sweeps.h"

/* Adds the metadata input_hash and plugins_hash, each if there are such files. */
bool input_hashes_add(const Request *request, const Sweeps *sweeps, Results *results, Error *error);

#endif

/* The program's own standard output, which plug-ins cannot reach. */
#ifndef SUPPORT_STREAMS_H
#define SUPPORT_STREAMS_H

#include "error.h"

#include <stdio.h>

/* Where all answers and data are printed. */
FILE *our_stdout(void);
/* From now on, whatever else writes to the standard output writes to stderr. */
bool streams_divert(Error *error);
/* After that: it writes to nowhere instead, and pays for no terminal. */
bool streams_discard_others(Error *error);

#endif

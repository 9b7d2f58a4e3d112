/* The source files of a watched program, for a `try` command that can be copied. */
#ifndef WATCH_RECORD_SOURCES_H
#define WATCH_RECORD_SOURCES_H

#include "commands/watch/recording.h"

/* Sets the program's `sources`, if its debugging information names a few that can all be found from
 * the present folder. That needs readelf. */
void sources_find(Recording *recording);

#endif

/* What a recording keeps of a command. Any argument may be a secret, so only names are kept: the
 * program's and its script's, after those of launchers such as env and mpirun. */
#ifndef WATCH_COMMAND_NAMES_H
#define WATCH_COMMAND_NAMES_H

#include "support/text.h"

/* Of a command that is about to run. The list ends with NULL. */
LongString command_names(const char *const *words);
/* Of one that was stored whole, as its words with blanks between them. */
LongString command_names_in(const char *line);

#endif

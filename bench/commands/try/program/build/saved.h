/* `--save DIR`. The builds go into one folder in DIR, and whatever else is there stays. */
#ifndef TRY_PROGRAM_BUILD_SAVED_H
#define TRY_PROGRAM_BUILD_SAVED_H

#include "request.h"

bool folder_holds_saved_program(const char *folder);
/* For such a folder. It picks the builds that suit this processor. */
bool program_open_saved(const char *folder, BuiltProgram *built, Error *error);

/* It must be new, empty, or a saved program. */
bool saved_check_folder(const char *folder, Error *error);
/* `stored` is a folder of builds (stored.h). */
bool saved_write(const char *stored, const char *folder, Error *error);

#endif

/* Results folders: the one that a run writes, and the one that an estimate reads. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "core/analysis/analysis.h"

/* results/HOST-DATE-TIME */
Path folder_default_name(void);

/* Locks the folder until the process ends, and attaches it to `results`, which so far hold only
 * metadata. With `resume`, the folder's stored rows go into `earlier`. `resumable` says whether the
 * command has --resume, for the error message. */
bool folder_claim(const char *folder, bool resume, bool resumable, Results *results,
                  Results *earlier, Error *error);

/* The results that come with the program: a default run, and one of every suite. */
Path folder_recorded(void);
Path folder_recorded_in_full(void);
/* Opens `folder`; or for NULL, the latest in results/ that can give estimates, or else `recorded`.
 */
bool folder_open_machine(const char *folder, Path recorded, Analysis *machine, Error *error);

#endif

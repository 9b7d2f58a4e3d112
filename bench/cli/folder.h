/* The folder that a run writes: new, or one to resume. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "results/results.h"

/* results/HOST-DATE-TIME */
Path folder_make_up(void);

/* Claims the folder for as long as this process lives, and gives it to `results`, which so far hold
 * only their facts. With `resume`, which a `resumable` command may ask for, whatever the folder has
 * goes into `earlier`. */
bool folder_claim(const char *folder, bool resume, bool resumable, Results *results,
                  Results *earlier, Error *error);

#endif

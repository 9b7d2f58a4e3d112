/* Where the recording of a watched program goes. Nothing is made in --out or in the program's own
 * folder until the program has ended. */
#ifndef WATCH_STORE_H
#define WATCH_STORE_H

#include "recording.h"

#include <sys/types.h>

/* The folder in a recording that has the measurements. */
#define MEASURED_FOLDER "measured"

/* All but `out` starts as zeros. */
typedef struct {
    const char *out; /* NULL for a new folder under results/ */
    Path folder;     /* that has the recording in the end; empty if none could take it */
    Path draft;      /* that has it while the program runs */
    pid_t rescuer;   /* the process that stores the draft if `watch` is killed */
} Store;

/* Refuses an --out that is taken or cannot be written, before the program has cost any time. */
bool store_check(const Store *store, Error *error);
/* While the program runs. */
void store_draft(Store *store, const Recording *recording);
/* Into --out, or else under results/, or else into a fallback folder. It says why a folder could
 * not be used. */
void store_final(Store *store, const Recording *recording);

#endif

/* What in a region depends on which thread runs it. Iterations may share a slot that belongs to
 * their thread, and so the search for races must know such slots. */
#ifndef TRY_PROGRAM_OFFLOAD_OWNERSHIP_H
#define TRY_PROGRAM_OFFLOAD_OWNERSHIP_H

#include "ir.h"

#define BY_THREAD_MARK "be.by_thread" /* its value may follow from the thread's number */
#define CHOSEN_MARK "be.chosen"       /* such a value decides whether it runs */
#define SOLO_MARK "be.solo"           /* it is under `single` or `master` */

/* In doubt, an instruction gets the first two marks and not the third. */
void ownership_mark(Value entry);
bool is_by_thread(Value value);

#endif

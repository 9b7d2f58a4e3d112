/* Descriptors that are open on a user's file or folder, and must move to the overlay's.
 * Functions that return an int return 0 or an errno. */
#ifndef SANDBOX_DESCRIPTORS_H
#define SANDBOX_DESCRIPTORS_H

#include "detour.h"
#include "overlay.h"

/* Copies a user's file. If the thread has it open, the detour moves those descriptors to the copy
 * and repeats the call. */
int descriptors_move_to_copy(Detour *detour, Node *node, bool keep_data);
/* Opens a large file for reading alone, though the flags ask for writing too. False if the file
 * must be copied now. */
bool descriptor_open_deferred(Detour *detour, Node *node, int flags);
/* Before a call that may write through such a descriptor. */
int descriptor_before_write(Detour *detour, int descriptor);
/* Before a call that reads a folder's entries. */
int descriptor_before_listing(Detour *detour, int descriptor);

#endif

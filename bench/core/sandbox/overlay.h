/* The files as the confined code sees them: the user's, with its own changes laid over them.
 *
 * All changes lie in one temporary folder. A folder of the user's in which a name changes gets a
 * *shadow* there. A name that is about to change is first *claimed*: from then on it is looked up
 * in the shadow. If the user has a file or folder of that name, an empty *placeholder* stands for
 * it. So the kernel itself can remove, rename and link it, and nothing is copied until it is
 * written to. A process has one overlay. Functions that return an int return 0 or an errno. */
#ifndef SANDBOX_OVERLAY_H
#define SANDBOX_OVERLAY_H

#include "observer.h"
#include "support/files.h"

#include <sys/stat.h>

/* What a name in a folder leads to. No path in it has a symbolic link before its last part. */
typedef struct {
    Path entry;         /* where the name is looked up; empty for ".", ".." and "/" */
    Path content;       /* the same, or for a placeholder the user's original */
    struct stat status; /* of the content; st_mode is 0 if there is none */
} Node;

/* `work_folder` is NULL, or a folder in which changes are real. */
bool overlay_create(const char *work_folder, Error *error);
void overlay_observe(const Observer *observer_or_null);
/* Tells the observer, unless the path is not the user's. */
void overlay_note_look(const char *path, bool is_listed);
void overlay_delete(void);
/* Whether calls that only read must be followed too. */
bool overlay_follows_reads(void);
/* Whether it lies in the temporary folder or the work folder, and so may be changed. */
bool overlay_owns(const char *path);
/* The name by which the confined code knows a folder that it has made or moved. */
Path overlay_visible_path(const char *folder);
/* Where ".." leads. */
Path overlay_parent(const char *folder);
/* For a shadow, the user's folder; any other path as it is. */
Path overlay_unshadow(const char *path);

/* A name that does not exist is no error. */
int overlay_look_up(const char *folder, const char *name, Node *node);
/* Afterwards its entry may be created, removed or renamed. */
int overlay_claim(Node *node);
/* Replaces the user's file by a copy, which becomes the node's content. */
int overlay_copy(Node *node, bool keep_data);
/* Reserves a place for that copy, which stays valid if the file is renamed or removed. */
int overlay_defer_copy(Node *node);
/* That place, for the user's file with this status. False if none is reserved. */
bool overlay_find_deferred(const struct stat *original, Node *node);

/* The shadow of a user's folder, which is made if need be; NULL if that fails. */
const char *overlay_shadow(const char *folder);
/* Gives a folder whose entries are all that `folder` seems to hold: itself, or its shadow. */
int overlay_listing(const char *folder, Path *listing);

/* Each regular file that was made or changed: its name for the confined code, and where it is. */
typedef void ChangeVisitor(const char *name, const char *content, void *context);
void overlay_visit_changed_files(ChangeVisitor *visit, void *context);

#endif

/* The system calls that the sandbox stops, and where each keeps its arguments. */
#ifndef SANDBOX_SYSTEM_CALLS_H
#define SANDBOX_SYSTEM_CALLS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CALL_READ,     /* changes nothing at its path */
    CALL_OPEN,     /* its flags say what it does */
    CALL_CREATE,   /* makes a new name */
    CALL_REMOVE,   /* unlink and rmdir */
    CALL_RENAME,   /* two paths */
    CALL_LINK,     /* two paths */
    CALL_TRUNCATE, /* by path */
    CALL_ALTER,    /* changes a mode, an owner, a time or an attribute */
    CALL_BIND,     /* a socket's address may be a path */
    CALL_CONNECT,
    CALL_GETCWD,
    CALL_LIST,  /* reads a folder's entries */
    CALL_WRITE, /* needs a descriptor that is open for writing; stopped only for a deferred one */
    CALL_DENIED /* could reach files unseen, and so appears not to exist */
} CallKind;

enum { NO_ARGUMENT = -1 };

/* Each is the index of an argument, or NO_ARGUMENT. */
typedef struct {
    int descriptor, path;
} FileArgument;

typedef struct {
    long number;
    CallKind kind;
    FileArgument file;
    bool follows_link; /* at the path's end, unless its flags say otherwise */
    int flags;         /* the index of its O_ or AT_ flags, or NO_ARGUMENT */
    FileArgument second_file;
} CallSpec;

extern const CallSpec call_specs[];
extern const size_t call_spec_count;

/* Later calls than this are denied, since they may do things to files that we do not know of. */
enum { LAST_KNOWN_CALL = 451 };

/* A large file that is opened for reading and writing, as Fortran opens every file, is not copied
 * until it is written to. Its descriptor gets one of these numbers, so that the filter can stop
 * writes to it and let all others pass. */
enum { FIRST_DEFERRED = 896, LAST_DEFERRED = 1023 };

const CallSpec *call_spec_of(long number);

#endif

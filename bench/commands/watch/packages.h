/* Whose code a file holds, and how its user gets that onto a GPU. */
#ifndef WATCH_PACKAGES_H
#define WATCH_PACKAGES_H

#include "recording.h"

typedef enum {
    ROUTE_NONE,        /* system libraries, which work for whoever calls them */
    ROUTE_OWN_CODE,    /* `try` */
    ROUTE_INTERPRETER, /* no GPU runs it */
    ROUTE_CUPY,
    ROUTE_OVER_NUMPY, /* it works through NumPy, and has a GPU mode that is built on CuPy */
    ROUTE_DEVICE,     /* it has a GPU mode of its own */
    ROUTE_OTHER,
} Route;

typedef struct {
    const char *name; /* NULL if it goes by its folder or file */
    /* With commas between them: parts of a path, or without a slash, starts of a file's name. */
    const char *files;
    const char *advice;   /* what to do, as a sentence */
    const char *launcher; /* the module that runs an unchanged script on the GPU; or NULL */
    Route route;
    bool passes_calls_on; /* each library call that it makes is one that the user wrote */
    bool generates_code;
} Package;

/* Never NULL. "" is code that is in no file. */
const Package *package_of_file(const char *path);
ShortString package_name(const Package *package, const char *path);
extern const Package *const generated_code, *const numpy_package, *const sklearn_package;

/* The file whose work a site is. For a library call that is the caller's, which may be unknown. */
const char *site_file(const Site *site);
const Package *site_package(const Site *site);
/* Whether it is a library call that the user could move by itself, unlike one inside a package. */
bool site_is_users_call(const Site *site);

/* Whether the text has one of the parts, which have commas between them. */
bool has_any_part(const char *text, const char *parts);

#endif

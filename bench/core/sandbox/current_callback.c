#include "current_callback.h"

#include "support/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static CurrentCallback *shared; /* NULL if nobody reads them */

CurrentCallback *current_callback_share(void) {
    void *memory =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shared = memory == MAP_FAILED ? NULL : memory;
    return shared;
}

static const char *source_file;

void current_callback_name_source(const char *file) {
    source_file = file;
}

const char *current_callback_source(void) {
    return source_file;
}

void current_callback_step(double planned_s) {
    if (!shared)
        return;
    shared->planned_ms = (unsigned)(1000 * planned_s);
    shared->steps++;
}

void current_callback_expect(double step_s) {
    if (shared)
        shared->expected_ms = (unsigned)fmin(1000 * step_s, UINT_MAX);
}

/* A plug-in may call chdir, which must not affect our own files. So the plug-in and the program
 * each have a current folder, and they are swapped on entry and exit. */
static void swap_current_folders(void) {
    static int other = -1;
    int current = open(".", O_PATH | O_CLOEXEC);
    if (other >= 0 && fchdir(other) == 0)
        close(other);
    other = current;
}

static void set_in_plugin(bool in_plugin) {
    current_callback_step(0);
    if (in_plugin != shared->in_plugin)
        swap_current_folders();
    shared->in_plugin = in_plugin;
}

/* The shared library that holds it; NULL if it is the program's own. */
static const char *library_of(AnyFunction *function) {
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    Dl_info own, found;
    bool known = dladdr(&shared, &own) && dladdr(address, &found);
    return known && found.dli_fbase != own.dli_fbase ? found.dli_fname : NULL;
}

void current_callback_enter(AnyFunction *function, const char *field, const char *owner) {
    if (!shared)
        return;
    const char *library = library_of(function);
    if (library) {
        SET_TEXT(shared->plugin, "%s", library);
        SET_TEXT(shared->location, "in the %s function of '%s'", field, owner);
    }
    set_in_plugin(library != NULL);
}

void current_callback_load(const char *plugin) {
    if (!shared)
        return;
    APPEND(shared->loaded, "%s%s", shared->loaded[0] ? " or " : "", plugin);
    SET_TEXT(shared->plugin, "%s", plugin);
    SET_TEXT(shared->location, "%s", "while it was being loaded");
    set_in_plugin(true);
}

void current_callback_leave(void) {
    if (shared)
        set_in_plugin(false);
}

void current_callback_finish(ExitStatus status) {
    static const char unloading[] = "while it was being unloaded";
    if (!shared)
        return;
    shared->status = status;
    shared->finished = true;
    memcpy(shared->plugin, shared->loaded, sizeof shared->plugin);
    memcpy(shared->location, unloading, sizeof unloading);
    set_in_plugin(shared->loaded[0] != '\0');
}

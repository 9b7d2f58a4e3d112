#include "saved.h"

#include "stored.h"

#include <dirent.h>
#include <errno.h>

static const char unfinished_name[] = ".breakeven-unfinished";

static Path builds_in(const char *folder) {
    return path_join(folder, "builds");
}

bool folder_holds_saved_program(const char *folder) {
    return stored_is_in(builds_in(folder).text);
}

bool program_open_saved(const char *folder, BuiltProgram *built, Error *error) {
    return stored_open(builds_in(folder).text, built, error) || FAIL_WITHIN(error, "%s", folder);
}

bool saved_check_folder(const char *folder, Error *error) {
    if (folder_holds_saved_program(folder))
        return true;
    DIR *entries = opendir(folder);
    if (!entries)
        return (errno == ENOENT && *folder) ||
               FAIL(error, EXIT_USAGE, "cannot save in \"%s\": %s", folder, strerror(errno));
    bool is_empty = true;
    for (const struct dirent *entry; (entry = readdir(entries));)
        is_empty &= same(entry->d_name, ".") || same(entry->d_name, "..") ||
                    same(entry->d_name, unfinished_name);
    closedir(entries);
    return is_empty ||
           FAIL(error, EXIT_USAGE,
                "%s holds other files than a saved program; save in a new folder", folder);
}

/* What was saved before stays until its replacement is whole. */
bool saved_write(const char *stored, const char *folder, Error *error) {
    Path unfinished = path_join(folder, unfinished_name), builds = builds_in(folder);
    Path fresh = path_join(unfinished.text, "new"), old = path_join(unfinished.text, "old");
    if (!saved_check_folder(folder, error))
        return false;
    folder_delete(unfinished.text);
    bool saved = folder_create(unfinished.text, error) && copy_files(stored, fresh.text, error) &&
                 (((rename(builds.text, old.text) == 0 || errno == ENOENT) &&
                   rename(fresh.text, builds.text) == 0) ||
                  FAIL(error, EXIT_FAILED, "cannot write %s: %s", builds.text, strerror(errno)));
    folder_delete(unfinished.text);
    return saved;
}

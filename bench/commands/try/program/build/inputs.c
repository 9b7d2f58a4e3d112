/* An entry is an L for a listed folder or else a blank, the state in 16 hex digits, the path and a
 * NUL. */
#include "inputs.h"

#include "cache.h"
#include "saved.h"
#include "words.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_START = 17 };
static const char list_name[] = "inputs";

static struct {
    Path list, work, cache;
    void *seen; /* a tree for tsearch */
} inputs;

static bool is_from_try(const char *folder) {
    return path_exists(path_join(folder, "try.json").text) || folder_holds_saved_program(folder);
}

/* An answer or a saved program, or a folder with nothing but those, as results/ is at first. */
static bool holds_only_ours(const char *folder) {
    size_t ours = 0, others = 0;
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    for (const struct dirent *entry; !others && (entry = readdir(entries));)
        if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
            ++*(is_from_try(path_join(folder, entry->d_name).text) ? &ours : &others);
    closedir(entries);
    return (ours && !others) || is_from_try(folder);
}

/* A folder's time changes with any file in it, so it is the names that count. What `try`
 * itself leaves there does not. */
static uint64_t state_of_listing(const char *path) {
    uint64_t state = 0;
    DIR *entries = opendir(path);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (!fits(entry->d_name, ". .. breakeven-??????") &&
            (entry->d_type == DT_REG || !holds_only_ours(path_join(path, entry->d_name).text)))
            state += cache_mix(0, entry->d_name);
    if (entries)
        closedir(entries);
    return state;
}

static uint64_t state_of(const char *path, bool is_listed) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (S_ISDIR(status.st_mode) && is_listed)
        return state_of_listing(path);
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return status.st_mode & S_IFMT;
    /* ctime shows even an edit that keeps mtime. But a new hard link changes it too, so it is left
     * out for the system's files, which are only ever replaced. */
    if (fits(path, "/usr/lib* /usr/bin/* /usr/include/* /lib*"))
        status.st_ctim = (struct timespec){0};
    LongString state = {""};
    APPEND(state.text, "%ju %jd %jd.%ld %jd.%ld", (uintmax_t)status.st_ino,
           (intmax_t)status.st_size, (intmax_t)status.st_mtime, status.st_mtim.tv_nsec,
           (intmax_t)status.st_ctime, status.st_ctim.tv_nsec);
    return cache_mix(0, state.text);
}

bool inputs_start(const char *folder, const char *work, const char *cache, Error *error) {
    FILE *list = NULL;
    inputs.list = path_join(folder, list_name);
    inputs.work = path_from(work);
    inputs.cache = path_from(cache);
    return file_create(inputs.list.text, &list, error) && file_close(list, inputs.list.text, error);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

/* The state is taken before the build reads the file, so an edit during the build is seen later. */
void inputs_note(const char *path, bool is_listed) {
    char name[sizeof(Path) + 1];
    *name = is_listed ? 'L' : ' ';
    stpcpy(name + 1, path_from(path).text);
    if (tfind(name, &inputs.seen, compare_texts) || fits(path, "/proc/* /sys/* /dev/*") ||
        lies_in(path, inputs.work.text) || lies_in(path, inputs.cache.text))
        return;
    tsearch(text_of("%s", name), &inputs.seen, compare_texts);
    int list = open(inputs.list.text, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (dprintf(list, "%c%016" PRIx64 "%s%c", *name, state_of(path, is_listed), path, '\0') < 0)
        unlink(inputs.list.text); /* half a list would let a stale build pass */
    close(list);
}

bool inputs_are_unchanged(const char *folder) {
    FILE *list = fopen(path_join(folder, list_name).text, "re");
    if (!list)
        return false;
    char *entry = NULL;
    size_t room = 0;
    bool is_unchanged = true;
    while (is_unchanged && getdelim(&entry, &room, '\0', list) > PATH_START) {
        ShortString now = short_string("%016" PRIx64, state_of(entry + PATH_START, *entry == 'L'));
        is_unchanged = strncmp(entry + 1, now.text, PATH_START - 1) == 0;
    }
    is_unchanged &= feof(list) != 0;
    free(entry);
    fclose(list);
    return is_unchanged;
}

#include "cache.h"

#include "core/sandbox/work_folder.h"
#include "stored.h"
#include "support/macros.h"
#include "support/memory.h"
#include "support/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ENTRIES = 32, MAX_BYTES = 500 << 20, ABANDONED_AFTER_S = 24 * 3600 };

typedef struct {
    ShortString name;
    struct timespec used;
} Entry;

uint64_t cache_mix(uint64_t key, const char *text) {
    return random_bits(key, memory_hash(text, strlen(text)));
}

static Path folder_of_kind(const char *kind) {
    return path_join(path_join(path_of_cache().text, "try").text, kind);
}

bool cache_prepare(Path *folder, Error *error) {
    Path named = folder_of_kind("");
    return (folder_create(named.text, error) &&
            ((access(named.text, W_OK) == 0 && realpath(named.text, folder->text)) ||
             FAIL(error, EXIT_FAILED, "cannot write in %s: %s", named.text, strerror(errno)))) ||
           FAIL_WITHIN(error, "builds are kept under XDG_CACHE_HOME, or else ~/.cache");
}

/* The lock lasts until this process ends. The folder's time says when it was last used. */
static void mark_as_used(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        flock(descriptor, LOCK_SH);
    utimensat(AT_FDCWD, folder, NULL, 0);
}

bool cache_find(const char *kind, uint64_t key, bool (*is_valid)(const char *folder), Path *found) {
    Path folder = folder_of_kind(kind);
    ShortString start = short_string("%016" PRIx64, key);
    DIR *entries = opendir(folder.text);
    bool is_found = false;
    for (const struct dirent *entry; entries && !is_found && (entry = readdir(entries));)
        is_found = starts_with(entry->d_name, start.text) &&
                   realpath(path_join(folder.text, entry->d_name).text, found->text) &&
                   (!is_valid || is_valid(found->text));
    if (entries)
        closedir(entries);
    if (is_found)
        mark_as_used(found->text);
    return is_found;
}

static size_t counted_bytes;

static int count_bytes(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)path, (void)place;
    counted_bytes += type == FTW_F ? (size_t)status->st_size : 0;
    return 0;
}

static int compare_newest_first(const void *a, const void *b) {
    struct timespec first = ((const Entry *)a)->used, second = ((const Entry *)b)->used;
    return FIRST_ORDER(ORDER(second.tv_sec, first.tv_sec), ORDER(second.tv_nsec, first.tv_nsec));
}

/* It is renamed first, so that nobody finds half of it. */
static void remove_unless_used(const char *parent, const char *name) {
    Path folder = path_join(parent, name),
         doomed = path_join(parent, short_string("breakeven-%s", name).text);
    int descriptor = open(folder.text, O_RDONLY | O_CLOEXEC);
    if ((flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        rename(folder.text, doomed.text) == 0)
        folder_delete(doomed.text);
    close(descriptor);
}

static void prune(const char *parent) {
    Entry *kept = NULL;
    size_t count = 0;
    DIR *entries = opendir(parent);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        struct stat status;
        Path path = path_join(parent, entry->d_name);
        if (entry->d_name[0] == '.' || lstat(path.text, &status) != 0)
            continue;
        if (starts_with(entry->d_name, "breakeven-")) { /* on its way in or out */
            if (status.st_mtime < time(NULL) - ABANDONED_AFTER_S)
                folder_delete(path.text);
            continue;
        }
        Entry *more = memory_grow(kept, count, sizeof *kept);
        if (!more)
            break;
        kept = more;
        kept[count++] = (Entry){short_string("%s", entry->d_name), status.st_mtim};
    }
    if (entries)
        closedir(entries);
    if (kept)
        qsort(kept, count, sizeof *kept, compare_newest_first);
    counted_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        nftw(path_join(parent, kept[i].name.text).text, count_bytes, 4, FTW_PHYS);
        if (i > 0 && (i >= MAX_ENTRIES || counted_bytes > MAX_BYTES))
            remove_unless_used(parent, kept[i].name.text);
    }
    free(kept);
}

bool cache_store(const char *kind, uint64_t key, const char *folder, Path *stored, Error *error) {
    Path place = folder_of_kind(kind), unfinished;
    if (!folder_create(place.text, error) ||
        !temporary_folder_create(place.text, &unfinished, error))
        return false;
    place = path_parent(unfinished.text);
    *stored = path_join(place.text,
                        short_string("%016" PRIx64 "%s", key, strrchr(unfinished.text, '-')).text);
    bool is_stored =
        copy_files(path_join(folder, ".").text, unfinished.text, error) &&
        (rename(unfinished.text, stored->text) == 0 ||
         FAIL(error, EXIT_FAILED, "cannot write %s: %s", stored->text, strerror(errno)));
    if (!is_stored) {
        folder_delete(unfinished.text);
        return false;
    }
    mark_as_used(stored->text);
    prune(place.text);
    return true;
}

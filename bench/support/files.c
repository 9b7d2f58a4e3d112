#include "files.h"

#include "build_facts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

Path path_from(const char *text) {
    Path path = {""};
    if (strlen(text) < sizeof path.text)
        stpcpy(path.text, text);
    return path;
}

Path path_join(const char *folder, const char *name) {
    Path path = {""};
    size_t length = strlen(folder);
    if (length > 0 && length + strlen(name) + 2 <= sizeof path.text)
        APPEND(path.text, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
    return path;
}

Path path_parent(const char *path) {
    Path parent = path_from(path);
    char *slash = strrchr(parent.text, '/');
    if (slash)
        slash[slash == parent.text ? 1 : 0] = '\0';
    return parent;
}

Path path_of_link(const char *link) {
    Path target = {""};
    return readlink(link, target.text, sizeof target.text - 1) > 0 ? target : (Path){""};
}

Path path_of_program(void) {
    return path_of_link("/proc/self/exe");
}

Path path_of_command(const char *name, bool only_absolute) {
    const char *folders = getenv("PATH");
    for (size_t length = 0; folders && *folders; folders += length + (folders[length] == ':')) {
        Path file = {""};
        length = strcspn(folders, ":");
        APPEND(file.text, "%.*s/%s", (int)length, folders, name);
        if ((*folders == '/' || !only_absolute) && access(file.text, X_OK) == 0)
            return file;
    }
    return (Path){""};
}

static Path folder_of_program(void) {
    return path_parent(path_of_program().text);
}

/* A build folder names its source tree in a file. The program itself holds no such path, so an
 * installed copy cannot come to depend on the tree that it was built from. */
static Path source_tree_of(const Path *folder) {
    Path tree = {""};
    FILE *file = fopen(path_join(folder->text, "source-tree.txt").text, "re");
    if (file) {
        tree.text[fread(tree.text, 1, sizeof tree.text - 1, file)] = '\0';
        fclose(file);
    }
    return tree;
}

Path path_of_resource(const char *name) {
    Path folder = folder_of_program(), tree = source_tree_of(&folder);
    Path installed = path_join(folder.text, BUILD_RESOURCES), plain;
    if (!tree.text[0] && realpath(installed.text, plain.text))
        return path_join(plain.text, name);
    /* A tree that was moved or copied, with its build folder in it. */
    const char *above = dirname(folder.text);
    if (path_exists(path_join(above, "bench/include/breakeven.h").text))
        return path_join(above, name);
    return path_join(tree.text[0] ? tree.text : installed.text, name);
}

Path path_of_companion(const char *name) {
    Path folder = folder_of_program(), built = path_join(folder.text, name);
    return path_exists(built.text) ? built
                                   : path_join(path_join(folder.text, BUILD_COMPANIONS).text, name);
}

Path path_of_cache(void) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return cache && *cache ? path_join(cache, "breakeven")
                           : path_join(home ? home : "", ".cache/breakeven");
}

const char *path_last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool names_fortran(const char *path) {
    const char *dot = strrchr(path_last_name(path), '.');
    return dot && strcasestr(" f for f77 f90 f95 f03 f08 ",
                             short_string(" %.*s ", (int)strcspn(dot + 1, ":"), dot + 1).text);
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

size_t file_bytes(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

bool folder_create(const char *path, Error *error) {
    Path whole = path_join(path, "");
    if (!whole.text[0])
        return FAIL(error, EXIT_USAGE, "the folder's name is empty or too long");
    for (char *slash = whole.text; (slash = strchr(slash + 1, '/'));) {
        struct stat status;
        *slash = '\0';
        int cause = mkdir(whole.text, 0777) == 0 ? 0 : errno;
        if (cause && (stat(whole.text, &status) != 0 || !S_ISDIR(status.st_mode)))
            return FAIL(error, EXIT_USAGE, "cannot create the folder %s: %s", whole.text,
                        strerror(cause));
        *slash = '/';
    }
    return true;
}

/* nftw cannot do this, since a folder must be made readable before it is entered. */
static void delete_entry(int parent, const char *name) {
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return;
    fchmodat(parent, name, S_IRWXU, 0);
    DIR *entries = fdopendir(openat(parent, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
            delete_entry(dirfd(entries), entry->d_name);
    if (entries)
        closedir(entries);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_delete(const char *path) {
    delete_entry(AT_FDCWD, path);
}

/* Reads until the end, since a pipe has no size to ask for. Returns an errno. */
static int read_stream(FILE *file, size_t max_bytes, char **content, size_t *bytes) {
    struct stat status;
    size_t expected = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    if (expected > max_bytes)
        return EFBIG;
    for (size_t room = expected + 4096; *bytes <= max_bytes; room *= 2) {
        char *larger = realloc(*content, room + 1);
        if (!larger)
            return ENOMEM;
        *content = larger;
        *bytes += fread(larger + *bytes, 1, room - *bytes, file);
        larger[*bytes] = '\0';
        if (*bytes < room)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

bool file_read(const char *path, size_t max_bytes, char **content, size_t *bytes, Error *error) {
    *content = NULL;
    *bytes = 0;
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    int cause = read_stream(file, max_bytes, content, bytes);
    fclose(file);
    if (cause == 0 && *content)
        return true;
    free(*content);
    *content = NULL;
    if (cause == EFBIG)
        return FAIL(error, EXIT_USAGE, "%s is larger than the limit of %s", path,
                    format_bytes((double)max_bytes).text);
    return FAIL(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(cause));
}

ShortString file_value(const char *path, const char *key) {
    ShortString value = {""};
    char line[4096];
    FILE *file = fopen(path, "r");
    while (file && !value.text[0] && fgets(line, sizeof line, file)) {
        if (!starts_with(line, key))
            continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t:");
        APPEND(value.text, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    if (file)
        fclose(file);
    return value;
}

bool file_create(const char *path, FILE **file, Error *error) {
    *file = fopen(path, "we");
    return *file || FAIL(error, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
}

bool file_close(FILE *file, const char *path, Error *error) {
    bool damaged = ferror(file);
    return (fclose(file) == 0 && !damaged) ||
           FAIL(error, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
}

#include "overlay.h"

#include "work_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* An inode's number comes round again when its file is removed, so a placeholder is known by this
 * odd mode too. */
enum { PLACEHOLDER_MODE = S_ISVTX | S_IWUSR };

typedef struct {
    const char *key, *value;
} Pair;

typedef void *Map; /* from text to text: a tree of Pairs for tsearch */

static struct {
    Path root, writable;
    const Observer *observer;
    size_t shadow_count;
    Map shadow_of_folder, folder_of_shadow;
    Map claimed;   /* from a user's path to its entry in a shadow */
    Map originals; /* from a placeholder's inode to the user's path */
    Map entries;   /* from a user's folder to the placeholder through which it was last reached */
} overlay;

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const Pair *)a)->key, ((const Pair *)b)->key);
}

static const char *map_get(const Map *map, const char *key) {
    Pair **found = tfind(&(Pair){key, NULL}, map, compare_keys);
    return found ? (*found)->value : NULL;
}

static int map_put(Map *map, const char *key, const char *value) {
    Pair *pair = malloc(sizeof *pair + strlen(key) + strlen(value) + 2);
    if (!pair)
        return ENOMEM;
    char *texts = (char *)(pair + 1), *second = stpcpy(texts, key) + 1;
    stpcpy(second, value);
    *pair = (Pair){texts, second};
    Pair **slot = tsearch(pair, map, compare_keys);
    if (!slot) {
        free(pair);
        return ENOMEM;
    }
    if (*slot != pair)
        free(*slot);
    *slot = pair;
    return 0;
}

bool overlay_create(const char *work_folder, Error *error) {
    umask(0);
    if (!temporary_folder_create(work_folder, &overlay.root, error))
        return false;
    overlay.writable = work_folder ? path_parent(overlay.root.text) : overlay.root;
    return true;
}

void overlay_observe(const Observer *observer_or_null) {
    overlay.observer = observer_or_null;
}

void overlay_note_look(const char *path, bool is_listed) {
    if (overlay.observer && !overlay_owns(path))
        overlay.observer->on_look(path, is_listed);
}

void overlay_delete(void) {
    if (overlay.root.text[0])
        folder_delete(overlay.root.text);
}

bool overlay_follows_reads(void) {
    return overlay.shadow_count > 0 || overlay.observer;
}

bool overlay_owns(const char *path) {
    size_t length = strlen(overlay.writable.text);
    return strncmp(path, overlay.writable.text, length) == 0 && path[length] == '/';
}

Path overlay_unshadow(const char *path) {
    const char *folder = map_get(&overlay.folder_of_shadow, path);
    return path_from(folder ? folder : path);
}

static const char *entry_of(const char *folder) {
    const char *entry = map_get(&overlay.entries, folder);
    return entry ? entry : folder;
}

Path overlay_parent(const char *folder) {
    return overlay_unshadow(path_parent(entry_of(folder)).text);
}

Path overlay_visible_path(const char *folder) {
    Path visible = {"/"};
    for (Path part = overlay_unshadow(folder); strlen(part.text) > 1 && visible.text[0];
         part = overlay_parent(part.text)) {
        Path name = path_join("/", path_last_name(entry_of(part.text)));
        visible = visible.text[1] ? path_join(name.text, visible.text + 1) : name;
    }
    return visible;
}

static ShortString inode_of(const struct stat *status) {
    return short_string("%ju-%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static int find_content(Node *node) {
    node->content = overlay_unshadow(node->entry.text);
    node->status.st_mode = 0;
    if (lstat(node->content.text, &node->status) != 0)
        return errno == ENOENT ? 0 : errno;
    const char *original = (node->status.st_mode & ALLPERMS & ~(mode_t)S_ISGID) == PLACEHOLDER_MODE
                               ? map_get(&overlay.originals, inode_of(&node->status).text)
                               : NULL;
    if (!original)
        return 0;
    node->content = path_from(original);
    if (lstat(original, &node->status) != 0)
        return errno;
    return S_ISDIR(node->status.st_mode) ? map_put(&overlay.entries, original, node->entry.text)
                                         : 0;
}

int overlay_look_up(const char *folder, const char *name, Node *node) {
    node->entry = path_join(folder, name);
    if (!node->entry.text[0])
        return ENAMETOOLONG;
    const char *claimed = map_get(&overlay.claimed, node->entry.text);
    if (claimed)
        node->entry = path_from(claimed);
    return find_content(node);
}

static Path shadow_path(size_t index) {
    return path_join(overlay.root.text, short_string("%zu", index).text);
}

const char *overlay_shadow(const char *folder) {
    if (!map_get(&overlay.shadow_of_folder, folder)) {
        Path shadow = shadow_path(overlay.shadow_count++);
        if (mkdir(shadow.text, S_IRWXU) == 0 &&
            map_put(&overlay.folder_of_shadow, shadow.text, folder) == 0)
            map_put(&overlay.shadow_of_folder, folder, shadow.text);
    }
    return map_get(&overlay.shadow_of_folder, folder);
}

/* A symbolic link is small, and is simply copied. */
static int make_placeholder(const Node *node, const char *entry) {
    struct stat made;
    if (S_ISLNK(node->status.st_mode))
        return symlink(path_of_link(node->content.text).text, entry) == 0 ? 0 : errno;
    int failed = S_ISDIR(node->status.st_mode) ? mkdir(entry, PLACEHOLDER_MODE)
                                               : mknod(entry, S_IFREG | PLACEHOLDER_MODE, 0);
    if (failed || lstat(entry, &made) != 0)
        return errno;
    return map_put(&overlay.originals, inode_of(&made).text, node->content.text);
}

int overlay_claim(Node *node) {
    if (!node->entry.text[0])
        return EINVAL;
    if (overlay_owns(node->entry.text))
        return 0;
    const char *shadow = overlay_shadow(path_parent(node->entry.text).text);
    if (!shadow)
        return ENOSPC;
    Path entry = path_join(shadow, path_last_name(node->entry.text));
    int cause = node->status.st_mode ? make_placeholder(node, entry.text) : 0;
    if (!cause)
        cause = map_put(&overlay.claimed, node->entry.text, entry.text);
    if (!cause)
        node->entry = entry;
    return cause;
}

static int copy_data(const char *original, int copy) {
    int source = open(original, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return errno;
    ssize_t sent = 0;
    while ((sent = sendfile(copy, source, NULL, 1 << 30)) > 0)
        continue;
    int cause = sent < 0 ? errno : 0;
    close(source);
    return cause;
}

/* The placeholder itself is filled, so that all its names see the copy. */
int overlay_copy(Node *node, bool keep_data) {
    int cause = overlay_claim(node);
    if (cause || overlay_owns(node->content.text))
        return cause;
    int copy = open(node->entry.text, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (copy < 0)
        return errno;
    cause = keep_data ? copy_data(node->content.text, copy) : 0;
    /* The user may write to files that she does not own, but she does own the copy. */
    mode_t mode = (node->status.st_mode & ACCESSPERMS) |
                  (access(node->content.text, W_OK) == 0 ? S_IWUSR : 0);
    struct timespec times[] = {node->status.st_atim, node->status.st_mtim};
    if (!cause && (futimens(copy, times) != 0 || fchmod(copy, mode) != 0))
        cause = errno;
    close(copy);
    if (!cause)
        node->content = node->entry;
    return cause;
}

static Path deferred_entry(const struct stat *original) {
    return path_join(overlay.root.text, inode_of(original).text);
}

int overlay_defer_copy(Node *node) {
    Path reserved = deferred_entry(&node->status);
    int cause = overlay_claim(node);
    if (cause || path_is_same_file(node->entry.text, reserved.text))
        return cause;
    return link(node->entry.text, reserved.text) == 0 ? 0 : errno;
}

bool overlay_find_deferred(const struct stat *original, Node *node) {
    node->entry = deferred_entry(original);
    return find_content(node) == 0 && node->status.st_mode != 0;
}

int overlay_listing(const char *folder, Path *listing) {
    const char *shadow = map_get(&overlay.shadow_of_folder, folder);
    *listing = path_from(shadow ? shadow : folder);
    if (!shadow)
        return 0;
    DIR *entries = opendir(folder);
    if (!entries)
        return errno;
    int cause = 0;
    for (const struct dirent *entry; !cause && (entry = readdir(entries));) {
        Node node;
        if (!same(entry->d_name, ".") && !same(entry->d_name, "..") &&
            overlay_look_up(folder, entry->d_name, &node) == 0 &&
            !same(node.entry.text, overlay.root.text))
            cause = overlay_claim(&node);
    }
    closedir(entries);
    return cause;
}

/* Opening a file for writing copies it, as Fortran does with its input, though nothing changes. */
static bool is_untouched_copy(const char *name, const struct stat *copy) {
    struct stat original;
    return stat(name, &original) == 0 && original.st_size == copy->st_size &&
           original.st_mtim.tv_sec == copy->st_mtim.tv_sec &&
           original.st_mtim.tv_nsec == copy->st_mtim.tv_nsec;
}

static void visit_folder(const char *folder, ChangeVisitor *visit, void *context) {
    chmod(folder, S_IRWXU);
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        Node node = {.entry = path_join(folder, entry->d_name)};
        if (same(entry->d_name, ".") || same(entry->d_name, "..") || find_content(&node) != 0 ||
            !overlay_owns(node.content.text))
            continue;
        Path name = path_join(overlay_visible_path(folder).text, entry->d_name);
        if (S_ISDIR(node.status.st_mode))
            visit_folder(node.content.text, visit, context);
        else if (S_ISREG(node.status.st_mode) && !is_untouched_copy(name.text, &node.status))
            visit(name.text, node.content.text, context);
    }
    if (entries)
        closedir(entries);
}

void overlay_visit_changed_files(ChangeVisitor *visit, void *context) {
    for (size_t i = 0; i < overlay.shadow_count; i++)
        visit_folder(shadow_path(i).text, visit, context);
}

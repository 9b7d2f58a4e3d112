#include "resolve.h"

#include "tracee.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_LINKS = 40 }; /* as in the kernel */

typedef struct {
    pid_t thread;
    Path folder, rest;
    int links;
} Walk;

static void enter_folder(Walk *walk, const char *folder, Resolved *resolved) {
    resolved->is_redirected |= overlay_owns(folder);
    walk->folder = overlay_unshadow(folder);
}

/* Takes the next name off the path. It is "." if none is left. */
static Path take_name(Walk *walk) {
    Path name = {""};
    char *rest = walk->rest.text + strspn(walk->rest.text, "/");
    size_t length = strcspn(rest, "/");
    APPEND(name.text, "%.*s", (int)length, rest);
    rest += length + strspn(rest + length, "/");
    memmove(walk->rest.text, rest, strlen(rest) + 1);
    /* Here, "self" would be the tracer. */
    if (same(walk->folder.text, "/proc") &&
        (same(name.text, "self") || same(name.text, "thread-self")))
        SET_TEXT(name.text, "%d", walk->thread);
    return length > 0 ? name : path_from(".");
}

static int look_up(Walk *walk, const char *name, Resolved *resolved) {
    Node *node = &resolved->node;
    if (same(name, ".") || same(name, "..")) {
        if (same(name, "..")) {
            Path parent = overlay_parent(walk->folder.text);
            resolved->is_redirected |= !same(parent.text, path_parent(walk->folder.text).text);
            walk->folder = parent;
        }
        node->entry.text[0] = '\0';
        node->content = walk->folder;
        return lstat(node->content.text, &node->status) == 0 ? 0 : errno;
    }
    overlay_note_look(path_join(walk->folder.text, name).text, false);
    int cause = overlay_look_up(walk->folder.text, name, node);
    resolved->is_redirected |= overlay_owns(node->entry.text);
    return cause;
}

/* Puts the link's target before the rest of the path. */
static int follow_link(Walk *walk, Resolved *resolved) {
    const char *link = resolved->node.content.text;
    Path target = path_of_link(link);
    if (++walk->links > MAX_LINKS)
        return ELOOP;
    if (!walk->rest.text[0] && starts_with(link, "/proc/")) {
        if (same(walk->folder.text, short_string("/proc/%d/fd", walk->thread).text))
            resolved->descriptor = (int)strtol(path_last_name(link), NULL, 10);
        resolved->is_nameless = !path_is_same_file(link, target.text) &&
                                (target.text[0] == '/' || strchr(target.text, ':'));
    }
    if (target.text[0] == '/')
        walk->folder = path_from("/");
    walk->rest = walk->rest.text[0] ? path_join(target.text, walk->rest.text) : target;
    return walk->rest.text[0] ? 0 : ENAMETOOLONG;
}

static int walk_to_end(Walk *walk, bool follows_link, Resolved *resolved) {
    const Node *node = &resolved->node;
    for (;;) {
        int cause = look_up(walk, take_name(walk).text, resolved);
        bool is_last = !walk->rest.text[0];
        if (cause)
            return cause;
        if (S_ISLNK(node->status.st_mode) && (follows_link || !is_last)) {
            cause = follow_link(walk, resolved);
            if (cause || resolved->is_nameless)
                return cause;
        } else if (is_last) {
            return 0;
        } else if (S_ISDIR(node->status.st_mode)) {
            enter_folder(walk, node->content.text, resolved);
        } else {
            return node->status.st_mode ? ENOTDIR : ENOENT;
        }
    }
}

int resolve_path(pid_t thread, int start, const char *path, bool follows_link, Resolved *resolved) {
    Walk walk = {thread, {"/"}, path_from(path), 0};
    *resolved = (Resolved){.descriptor = -1};
    if (!*path)
        return ENOENT;
    resolved->ends_in_slash = path[strlen(path) - 1] == '/';
    if (*path != '/') {
        Path folder = path_of_link(tracee_link(thread, start).text);
        if (folder.text[0] != '/')
            return folder.text[0] ? ENOTDIR : EBADF;
        enter_folder(&walk, folder.text, resolved);
    }
    return walk_to_end(&walk, follows_link, resolved);
}

/* Functions here return 0, or the errno that the thread is to get. */
#include "redirect.h"

#include "descriptors.h"
#include "resolve.h"
#include "system_calls.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { TMPFILE_FLAG = 020000000, NOREPLACE_FLAG = 1, EXCHANGE_FLAG = 2 }; /* not in old headers */

/* One file that a call names. */
typedef struct {
    Detour *detour;
    FileArgument argument;
    bool is_descriptor; /* it has no path, or an empty one */
    Resolved resolved;
} Target;

static int argument_or(const Detour *detour, int index, int otherwise) {
    return index == NO_ARGUMENT ? otherwise : (int)detour->asked.arguments[index];
}

/* A path that ends in a slash follows a link there, unless it is the name itself that changes. */
typedef enum { FOLLOW, FOLLOW_BEFORE_SLASH, NEVER_FOLLOW } Following;

static int find_target(Detour *detour, FileArgument argument, Following following, Target *target) {
    Path path = {""};
    int start = argument_or(detour, argument.descriptor, AT_FDCWD);
    long address = argument.path == NO_ARGUMENT ? 0 : detour->asked.arguments[argument.path];
    int cause = address ? tracee_read_path(detour->thread, address, &path) : 0;
    *target = (Target){detour, argument, .is_descriptor = !path.text[0]};
    if (cause || target->is_descriptor)
        return cause;
    bool follows = following == FOLLOW ||
                   (following == FOLLOW_BEFORE_SLASH && path.text[strlen(path.text) - 1] == '/');
    return resolve_path(detour->thread, start, path.text, follows, &target->resolved);
}

static int point_at(const Target *target, const Path *path) {
    Path whole = target->resolved.ends_in_slash ? path_join(path->text, "") : *path;
    detour_set_path(target->detour, target->argument.path, whole.text);
    return 0;
}

static int point_at_content(const Target *target) {
    return target->resolved.is_redirected ? point_at(target, &target->resolved.node.content) : 0;
}

/* A name may change only where the user could have changed it. */
static int claim_name(Node *node) {
    Path folder = overlay_unshadow(path_parent(node->entry.text).text);
    if (node->entry.text[0] && access(folder.text, W_OK | X_OK) != 0)
        return errno;
    return overlay_claim(node);
}

static int point_at_entry(Target *target) {
    Node *node = &target->resolved.node;
    int cause = target->is_descriptor ? ENOENT : claim_name(node);
    return cause ? cause : point_at(target, &node->entry);
}

static int point_at_new_entry(Target *target) {
    return target->resolved.node.status.st_mode ? EEXIST : point_at_entry(target);
}

/* Devices, pipes and the kernel's settings hold nothing of the user's. */
static bool is_users_file(const Resolved *resolved) {
    const char *path = resolved->node.content.text;
    return S_ISREG(resolved->node.status.st_mode) && !overlay_owns(path) &&
           !starts_with(path, "/proc/") && !starts_with(path, "/sys/");
}

static int point_at_copy(Target *target, bool keep_data) {
    Node *node = &target->resolved.node;
    int cause = descriptors_move_to_copy(target->detour, node, keep_data);
    return cause || target->detour->end == REPEAT_CALL ? cause : point_at(target, &node->content);
}

static int open_for_writing(Target *target, int flags) {
    Detour *detour = target->detour;
    Resolved *resolved = &target->resolved;
    if (S_ISBLK(resolved->node.status.st_mode))
        return EACCES;
    if (!is_users_file(resolved))
        return point_at_content(target);
    /* /dev/stderr leads to the user's log, and is for adding to that. */
    if (resolved->descriptor >= 0 &&
        tracee_flags(detour->thread, resolved->descriptor) & O_ACCMODE) {
        int duplicate = flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD;
        detour_add(detour, (SystemCall){SYS_fcntl, {resolved->descriptor, duplicate, 0}});
        return 0;
    }
    if (access(resolved->node.content.text, W_OK) != 0)
        return errno;
    if (descriptor_open_deferred(detour, &resolved->node, flags))
        return 0;
    return point_at_copy(target, !(flags & O_TRUNC));
}

/* It must lie in the overlay, where it may be given a name later. */
static int open_nameless(Target *target) {
    const Node *node = &target->resolved.node;
    if (!S_ISDIR(node->status.st_mode) || overlay_owns(node->content.text))
        return point_at_content(target);
    const char *shadow = overlay_shadow(node->content.text);
    if (shadow)
        detour_set_path(target->detour, target->argument.path, shadow);
    return shadow ? 0 : ENOSPC;
}

static int redirect_open(Detour *detour, const CallSpec *spec) {
    int flags = argument_or(detour, spec->flags, O_CREAT | O_WRONLY | O_TRUNC);
    if (flags & O_PATH)
        flags &= O_NOFOLLOW;
    bool writes = flags & (O_ACCMODE | O_TRUNC), must_be_new = flags & O_CREAT && flags & O_EXCL;
    if (!writes && !(flags & O_CREAT) && !overlay_follows_reads())
        return 0;
    Target target;
    int cause =
        find_target(detour, spec->file,
                    must_be_new || flags & O_NOFOLLOW ? FOLLOW_BEFORE_SLASH : FOLLOW, &target);
    if (cause || target.is_descriptor)
        return cause;
    if (flags & TMPFILE_FLAG)
        return open_nameless(&target);
    if (must_be_new || (flags & O_CREAT && !target.resolved.node.status.st_mode))
        return point_at_new_entry(&target);
    return writes ? open_for_writing(&target, flags) : point_at_content(&target);
}

/* The kernel would see only the placeholder, which is always empty. */
static int check_empty(const Node *node) {
    Path listing;
    if (!S_ISDIR(node->status.st_mode) || overlay_owns(node->content.text))
        return 0;
    int cause = overlay_listing(node->content.text, &listing);
    DIR *entries = cause ? NULL : opendir(listing.text);
    if (!entries)
        return cause ? cause : errno;
    for (const struct dirent *entry; !cause && (entry = readdir(entries));)
        if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
            cause = ENOTEMPTY;
    closedir(entries);
    return cause;
}

static int redirect_remove(Target *target) {
    const SystemCall *call = &target->detour->asked;
    const Node *node = &target->resolved.node;
    bool removes_folder = call->number == SYS_unlinkat && call->arguments[2] & AT_REMOVEDIR;
#ifdef SYS_rmdir
    removes_folder |= call->number == SYS_rmdir;
#endif
    if (!node->status.st_mode)
        return ENOENT;
    int cause = removes_folder && node->entry.text[0] ? check_empty(node) : 0;
    return cause ? cause : point_at_entry(target);
}

/* A user's folder holds its entries apart from its placeholder, so the kernel cannot tell. */
static bool lies_within(const Node *node, const Node *folder) {
    Path outer = path_join(overlay_visible_path(folder->content.text).text, ""),
         inner = path_join(overlay_visible_path(path_parent(node->entry.text).text).text, "");
    return starts_with(inner.text, outer.text);
}

static int redirect_rename(Target *from, const CallSpec *spec, int flags) {
    Target to;
    const Node *old = &from->resolved.node, *new = &to.resolved.node;
    int cause = old->status.st_mode ? point_at_entry(from) : ENOENT;
    if (!cause)
        cause = find_target(from->detour, spec->second_file, NEVER_FOLLOW, &to);
    if (!cause && S_ISDIR(old->status.st_mode) && lies_within(new, old))
        return EINVAL;
    if (!cause && S_ISDIR(old->status.st_mode) && !(flags & (NOREPLACE_FLAG | EXCHANGE_FLAG)) &&
        !same(old->content.text, new->content.text))
        cause = check_empty(new);
    return cause ? cause : point_at_entry(&to);
}

static int redirect_link(Target *from, const CallSpec *spec) {
    Target to;
    Node *old = &from->resolved.node;
    int cause = old->status.st_mode ? 0 : ENOENT;
    if (!cause && !from->resolved.is_nameless)
        cause = overlay_claim(old);
    if (!cause)
        cause = find_target(from->detour, spec->second_file, NEVER_FOLLOW, &to);
    if (cause)
        return cause;
    point_at(from, &old->entry);
    return point_at_new_entry(&to);
}

static int redirect_truncate(Target *target) {
    if (!is_users_file(&target->resolved))
        return point_at_content(target);
    if (access(target->resolved.node.content.text, W_OK) != 0)
        return errno;
    return point_at_copy(target, target->detour->asked.arguments[1] > 0);
}

/* Only a file can be copied. The mode and times of the user's folders and links stay as they are,
 * and so do those of a file that is named by a descriptor for reading. */
static int redirect_alter(Target *target) {
    Detour *detour = target->detour;
    Resolved *resolved = &target->resolved;
    if (target->is_descriptor) {
        int descriptor = argument_or(detour, target->argument.descriptor, AT_FDCWD);
        Path file = path_of_link(tracee_link(detour->thread, descriptor).text);
        if (target->argument.descriptor != NO_ARGUMENT && file.text[0] == '/' &&
            !overlay_owns(overlay_unshadow(file.text).text))
            detour_answer(detour, 0);
        return 0;
    }
    if (is_users_file(resolved))
        return point_at_copy(target, true);
    if (!resolved->node.status.st_mode || overlay_owns(resolved->node.content.text))
        return point_at_content(target);
    detour_answer(detour, 0);
    return 0;
}

static int redirect_path(Detour *detour, const CallSpec *spec) {
    Target target;
    int flags = argument_or(detour, spec->flags, 0);
    bool follows = spec->follows_link ? !(flags & AT_SYMLINK_NOFOLLOW) : flags & AT_SYMLINK_FOLLOW;
    bool changes_name =
        spec->kind == CALL_CREATE || spec->kind == CALL_REMOVE || spec->kind == CALL_RENAME;
    Following following = changes_name ? NEVER_FOLLOW : follows ? FOLLOW : FOLLOW_BEFORE_SLASH;
    int cause = find_target(detour, spec->file, following, &target);
    if (cause)
        return cause;
    switch (spec->kind) {
    case CALL_CREATE:
        return point_at_new_entry(&target);
    case CALL_REMOVE:
        return redirect_remove(&target);
    case CALL_RENAME:
        return redirect_rename(&target, spec, flags);
    case CALL_LINK:
        return redirect_link(&target, spec);
    case CALL_TRUNCATE:
        return redirect_truncate(&target);
    case CALL_ALTER:
        return redirect_alter(&target);
    default:
        return point_at_content(&target);
    }
}

static int redirect_socket(Detour *detour, bool creates) {
    struct sockaddr_un address = {0};
    Path path = {""};
    Resolved resolved;
    size_t bytes = (socklen_t)detour->asked.arguments[2];
    if (bytes > sizeof address ||
        !tracee_read(detour->thread, detour->asked.arguments[1], &address, bytes) ||
        address.sun_family != AF_UNIX || !address.sun_path[0])
        return 0;
    APPEND(path.text, "%.*s", (int)sizeof address.sun_path, address.sun_path);
    int cause = resolve_path(detour->thread, AT_FDCWD, path.text, !creates, &resolved);
    if (!cause && creates)
        cause = resolved.node.status.st_mode ? EADDRINUSE : claim_name(&resolved.node);
    if (cause || !(creates || resolved.is_redirected))
        return cause;
    const char *place = creates ? resolved.node.entry.text : resolved.node.content.text;
    if (strlen(place) >= sizeof address.sun_path)
        return ENAMETOOLONG;
    SET_TEXT(address.sun_path, "%s", place);
    detour_set_argument(detour, 1, detour_store(detour, &address, sizeof address));
    detour_set_argument(detour, 2, sizeof address);
    return 0;
}

static int redirect_getcwd(Detour *detour) {
    Path actual = path_of_link(tracee_link(detour->thread, AT_FDCWD).text),
         folder = overlay_visible_path(actual.text);
    if (!actual.text[0] || same(folder.text, actual.text))
        return 0;
    size_t bytes = strlen(folder.text) + 1;
    if (bytes > (size_t)detour->asked.arguments[1])
        return ERANGE;
    if (!tracee_write(detour->thread, detour->asked.arguments[0], folder.text, bytes))
        return EFAULT;
    detour_answer(detour, (long)bytes);
    return 0;
}

static int redirect(Detour *detour, const CallSpec *spec) {
    int descriptor = argument_or(detour, spec->file.descriptor, AT_FDCWD);
    switch (spec->kind) {
    case CALL_OPEN:
        return redirect_open(detour, spec);
    case CALL_READ:
        return overlay_follows_reads() ? redirect_path(detour, spec) : 0;
    case CALL_LIST:
        return overlay_follows_reads() ? descriptor_before_listing(detour, descriptor) : 0;
    case CALL_WRITE:
        return descriptor_before_write(detour, descriptor);
    case CALL_BIND:
    case CALL_CONNECT:
        return redirect_socket(detour, spec->kind == CALL_BIND);
    case CALL_GETCWD:
        return redirect_getcwd(detour);
    default:
        return redirect_path(detour, spec);
    }
}

void redirect_call(Detour *detour) {
    const CallSpec *spec = call_spec_of(detour->asked.number);
    int cause = spec ? redirect(detour, spec) : ENOSYS;
    if (cause)
        detour_answer(detour, -cause);
}

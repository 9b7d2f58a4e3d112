/* Libraries such as jemalloc and the sanitizers need their thread-local storage (TLS) in the static
 * block beside each thread. glibc sizes that block for the libraries that a program starts with;
 * but with an auditor it does so before loading them, and leaves them only a small reserve.
 *
 * So when such a library appears, before any of the program's code has run, the process is started
 * anew with a reserve that fits. One large reserve for all would not do, as it comes out of each
 * thread's stack. Where glibc cannot make room, the process is started without the interposer. */
#include "loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TUNABLES "GLIBC_TUNABLES"
#define RESERVE_TUNABLE "glibc.rtld.optional_static_tls="
/* Carries state across a restart: "RESERVED BLOCK_BYTES TUNABLES_LENGTH NAME". */
#define RESTART_VARIABLE "BREAKEVEN_WATCH_RESTART"

enum {
    DEFAULT_TUNABLE = 512,
    FREE_RESERVE = 1280, /* of glibc's 1,664 bytes, after the interposer and both C libraries */
    MARGIN = 1024,       /* so that a few more small libraries need no further restart */
};

#if defined(__x86_64__)
enum { STATIC_TLS_RELOCATION = 18 }; /* R_X86_64_TPOFF64 */
#else
enum { STATIC_TLS_RELOCATION = 1030 }; /* R_AARCH64_TLS_TPREL */
#endif

static size_t argument_count;
static size_t block_bytes, block_alignment; /* 0 if glibc does not tell */
static size_t reserved_bytes, all_bytes, static_bytes;
static bool can_grow = true;

__attribute__((constructor)) static void note_arguments(int count) {
    argument_count = (size_t)count;
}

/* The program is to find its name and its environment as they were before the restart. */
static void finish_restart(char *note) {
    char *rest = NULL, *tunables = getenv(TUNABLES);
    reserved_bytes = strtoul(note, &rest, 10);
    can_grow = block_bytes > strtoul(rest, &rest, 10) || block_bytes == 0;
    long length = strtol(rest, &rest, 10);
    prctl(PR_SET_NAME, rest + (*rest == ' '), 0, 0, 0);
    if (length < 0)
        unsetenv(TUNABLES);
    else if (tunables && (size_t)length < strlen(tunables))
        memset(tunables + length, 0, strlen(tunables + length));
    unsetenv(RESTART_VARIABLE);
    /* A sanitizer that restarts itself reads the old text, through /proc/self/environ. */
    memset(note - sizeof RESTART_VARIABLE, 0, sizeof RESTART_VARIABLE + strlen(note));
}

void static_tls_start(void) {
    void (*describe_block)(size_t *, size_t *) = NULL;
    void *found = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
    memcpy((void *)&describe_block, (const void *)&found, sizeof found);
    if (describe_block)
        describe_block(&block_bytes, &block_alignment);
    char *note = getenv(RESTART_VARIABLE);
    if (note)
        finish_restart(note);
}

/* The kernel's list, which also has the loader and its options, if that was run by hand. */
static char **read_arguments(void) {
    FILE *file = fopen("/proc/self/cmdline", "re");
    char **words = NULL, *word = NULL;
    size_t count = 0;
    for (size_t room = 0; file && getdelim(&word, &room, '\0', file) > 0 && !feof(file); room = 0) {
        char **longer = (char **)realloc((void *)words, (count + 2) * sizeof *words);
        if (!longer)
            break;
        words = longer;
        words[count++] = word;
        words[count] = word = NULL;
    }
    free(word);
    if (file)
        fclose(file);
    if (count >= argument_count)
        return words;
    free((void *)words); /* an old kernel has cut it off */
    return NULL;
}

/* The executable, under the name that it was run by, unless that names a script. */
static const char *own_file(void) {
    const char *name = pointer_from(getauxval(AT_EXECFN)), *link = "/proc/self/exe";
    struct stat named, running;
    return name && stat(name, &named) == 0 && stat(link, &running) == 0 &&
                   named.st_dev == running.st_dev && named.st_ino == running.st_ino
               ? name
               : link;
}

/* Returns only if it fails. From here on, this C library has an environment of its own. */
static void restart_with(const char *name, const char *value, const char *note) {
    size_t count = 0;
    while (environ[count])
        count++;
    char **copy = (char **)calloc(count + 1, sizeof *copy), **arguments = read_arguments();
    if (copy)
        environ = (char **)memcpy((void *)copy, (const void *)environ, count * sizeof *copy);
    if (copy && arguments && (*value ? setenv(name, value, 1) : unsetenv(name)) == 0 &&
        (!note || setenv(RESTART_VARIABLE, note, 1) == 0))
        execv(own_file(), arguments);
    free((void *)arguments);
}

/* The last setting of a tunable counts, so ours follows the user's and includes it. */
static void restart_with_reserve(size_t bytes) {
    const char *given = getenv(TUNABLES);
    size_t reserve = DEFAULT_TUNABLE;
    char *tunables = NULL, note[96], name[16] = "";
    for (const char *at = given; at && (at = strstr(at, RESERVE_TUNABLE));)
        reserve = strtoul(at += strlen(RESERVE_TUNABLE), NULL, 0);
    prctl(PR_GET_NAME, name, 0, 0, 0);
    snprintf(note, sizeof note, "%zu %zu %ld %s", bytes, block_bytes,
             given ? (long)strlen(given) : -1, name);
    if (asprintf(&tunables, "%s%s" RESERVE_TUNABLE "%zu", given ? given : "",
                 given && *given ? ":" : "", reserve + bytes) < 0)
        return;
    restart_with(TUNABLES, tunables, note);
    free(tunables);
}

static void restart_unwatched(void) {
    const char *auditors = getenv("LD_AUDIT");
    const char *end = auditors ? strstr(auditors, INTERPOSER_FILE) : NULL, *start = end;
    char *others = NULL;
    if (!end)
        return;
    while (start > auditors && start[-1] != ':')
        start--;
    end += strcspn(end, ":");
    if (asprintf(&others, "%.*s%s", (int)(start - auditors), auditors, end + (*end == ':')) < 0)
        return;
    if (counters)
        counters->lacked_room = true;
    restart_with("LD_AUDIT", others, NULL);
    free(others);
}

/* Whether code in `user` expects the library's TLS in the static block. */
static bool uses_statically(const struct link_map *user, const struct link_map *library) {
    const ElfW(Rela) *relocations = dynamic_table(user, DT_RELA);
    size_t count = relocations ? dynamic_value(user, DT_RELASZ) / sizeof *relocations : 0;
    Symbols table = symbols_of(user);
    for (size_t i = dynamic_value(user, DT_RELACOUNT); i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        if (ELF64_R_TYPE(relocations[i].r_info) == STATIC_TLS_RELOCATION &&
            (symbol ? symbol_named(library, table.names + table.symbols[symbol].st_name, STT_TLS) !=
                          NULL
                    : user == library))
            return true;
    }
    return false;
}

/* The reserve covers every library's TLS, as the block of an unwatched program does. */
void static_tls_admit(const struct link_map *program, const struct link_map *library) {
    ElfW(Phdr) segment;
    /* With an auditor, an old loader calls TSan's calloc before TSan is ready. */
    if (binding_is_profiled() && symbol_named(library, "__tsan_init", STT_FUNC))
        restart_unwatched();
    if (strstr(library->l_name, "/libc.so.") || !segment_of(library, PT_TLS, NULL, &segment))
        return;
    bool is_static = uses_statically(library, library) || uses_statically(program, library);
    all_bytes += segment.p_memsz + segment.p_align;
    static_bytes += is_static ? segment.p_memsz + segment.p_align : 0;
    if ((is_static && block_alignment && segment.p_align > block_alignment) ||
        (!can_grow && static_bytes > FREE_RESERVE))
        restart_unwatched();
    else if (can_grow && all_bytes > reserved_bytes && (static_bytes || all_bytes > FREE_RESERVE))
        restart_with_reserve(all_bytes + MARGIN);
}

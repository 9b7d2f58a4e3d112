/* Before 2.35, glibc binds all calls lazily once it has an auditor, and through a resolver that
 * never fills in the global offset table (GOT), so that every call pays for it again. The first
 * such call from each file gives that file the usual resolver back. LD_BIND_NOW would be as fast,
 * but it stops a program that has an undefined function which it never calls. */
#include "loader.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { GOT_RESOLVER = 2, GOT_RESERVED = 3 };

/* The loader's ordinary resolver, or 0 if no table needs it restored. */
static uintptr_t usual_resolver;

bool binding_is_profiled(void) {
    return strverscmp(gnu_get_libc_version(), "2.35") < 0;
}

/* A newer loader that finds la_symbind64 calls the program's calloc early, which crashes TSan. It
 * looks for that name only after la_version has returned. */
static void hide_symbind(const struct link_map *own) {
    ElfW(Sym) *symbol = symbol_named(own, "la_symbind64", STT_FUNC);
    if (symbol && symbols_set_writable(own, true)) {
        symbol->st_name = 0;
        symbols_set_writable(own, false);
    }
}

/* The interposer is linked for lazy binding, and is not audited, so its own table has that
 * resolver. Another auditor may rely on seeing each call. */
void binding_start(void) {
    const char *auditors = getenv("LD_AUDIT");
    struct link_map *own = NULL;
    if (!dladdr1(&usual_resolver, &(Dl_info){0}, (void **)&own, RTLD_DL_LINKMAP))
        return;
    const uintptr_t *got = dynamic_table(own, DT_PLTGOT);
    if (binding_is_profiled() && got && auditors && !strchr(auditors, ':'))
        usual_resolver = got[GOT_RESOLVER];
    else
        hide_symbind(own);
}

unsigned binding_flags(void) {
    return usual_resolver ? LA_FLG_BINDTO | LA_FLG_BINDFROM : 0;
}

/* The table of a file that asked to be bound at once is read-only by now. */
static void restore_resolver(const struct link_map *map) {
    uintptr_t *got = (uintptr_t *)dynamic_table(map, DT_PLTGOT);
    size_t slots = GOT_RESERVED + dynamic_value(map, DT_PLTRELSZ) / sizeof(ElfW(Rela));
    if (got && got[GOT_RESOLVER] && got[GOT_RESOLVER] != usual_resolver &&
        protect(got, slots * sizeof *got, PROT_READ | PROT_WRITE))
        ATOMIC_STORE(got[GOT_RESOLVER], usual_resolver);
}

/* A cookie starts as the address of its file's link map. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *caller,
                                uintptr_t *callee, unsigned *flags, const char *name) {
    (void)index, (void)callee, (void)name;
    if (usual_resolver && !(*flags & LA_SYMB_DLSYM))
        restore_resolver(pointer_from(*caller));
    return symbol->st_value;
}

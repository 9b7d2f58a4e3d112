#include "filter.h"

#include "system_calls.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
enum { SECCOMP_CALL = 317 };
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
enum { SECCOMP_CALL = 277 };
#endif
enum { SET_MODE_FILTER = 1, FLAG_SPEC_ALLOW = 4 }; /* which old headers lack */

#define DENY (SECCOMP_RET_ERRNO | ENOSYS)

typedef struct {
    struct sock_filter code[BPF_MAXINSNS];
    unsigned short length;
} Filter;

static void load(Filter *filter, size_t offset) {
    filter->code[filter->length++] =
        (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

/* Goes on to the next instruction if the comparison holds, and otherwise skips some. */
static void require(Filter *filter, uint16_t comparison, uint32_t value, uint8_t skipped) {
    filter->code[filter->length++] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | comparison | BPF_K, value, 0, skipped);
}

static void decide(Filter *filter, uint32_t action) {
    filter->code[filter->length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action);
}

static void add_call(Filter *filter, const CallSpec *spec) {
    if (spec->kind != CALL_WRITE) {
        require(filter, BPF_JEQ, (uint32_t)spec->number, 1);
        decide(filter, spec->kind == CALL_DENIED ? DENY : SECCOMP_RET_TRACE);
        return;
    }
    require(filter, BPF_JEQ, (uint32_t)spec->number, 6);
    load(filter, offsetof(struct seccomp_data, args) + 8 * (size_t)spec->file.descriptor);
    require(filter, BPF_JGT, LAST_DEFERRED, 1);
    decide(filter, SECCOMP_RET_ALLOW);
    require(filter, BPF_JGE, FIRST_DEFERRED, 1);
    decide(filter, SECCOMP_RET_TRACE);
    decide(filter, SECCOMP_RET_ALLOW);
}

bool filter_install(void) {
    Filter filter = {.length = 0};
    load(&filter, offsetof(struct seccomp_data, arch));
    filter.code[filter.length++] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0);
    decide(&filter, DENY); /* a 32-bit program, whose calls have other numbers */
    load(&filter, offsetof(struct seccomp_data, nr));
    require(&filter, BPF_JGT, LAST_KNOWN_CALL, 1);
    decide(&filter, DENY);
    for (size_t i = 0; i < call_spec_count; i++)
        add_call(&filter, &call_specs[i]);
    decide(&filter, SECCOMP_RET_ALLOW);

    /* Linux 4.17 to 5.15 turn off some speculation in a filtered process unless they are told not
     * to, which would slow the CPU's baseline. Earlier kernels do not know the flag. */
    struct sock_fprog program = {filter.length, filter.code};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           (syscall(SECCOMP_CALL, SET_MODE_FILTER, FLAG_SPEC_ALLOW, &program) == 0 ||
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

/* The registers, memory and descriptors of a thread that is stopped for the tracer. */
#ifndef SANDBOX_TRACEE_H
#define SANDBOX_TRACEE_H

#include "support/files.h"

#include <sys/types.h>
#include <sys/user.h>

typedef struct user_regs_struct Registers;

typedef struct {
    long number, arguments[6];
} SystemCall;

long tracee_request(long request, pid_t thread, long address, long data);

bool tracee_get_registers(pid_t thread, Registers *registers);
SystemCall registers_call(const Registers *registers);
long registers_result(const Registers *registers);
/* The end of the part of the stack that the thread does not use. */
long registers_free_stack(const Registers *registers);

/* Each of these starts from the registers that the thread had when it made its own call. */
/* Before a call: makes another in its place. */
void tracee_replace_call(pid_t thread, Registers registers, const SystemCall *call);
/* After a call: makes one more. */
void tracee_add_call(pid_t thread, Registers registers, const SystemCall *call);
/* After a call: goes on with this result. */
void tracee_return(pid_t thread, Registers registers, long result);

bool tracee_read(pid_t thread, long address, void *data, size_t bytes);
bool tracee_write(pid_t thread, long address, const void *data, size_t bytes);
/* Returns 0 or an errno. */
int tracee_read_path(pid_t thread, long address, Path *path);

/* The link in /proc to a descriptor's file, or for AT_FDCWD to the current folder. */
ShortString tracee_link(pid_t thread, int descriptor);
/* Its O_ flags, O_CLOEXEC among them, and its position. */
int tracee_flags(pid_t thread, int descriptor);
long tracee_position(pid_t thread, int descriptor);

#endif

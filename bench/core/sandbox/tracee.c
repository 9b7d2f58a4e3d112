#include "tracee.h"

#include "support/macros.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

long tracee_request(long request, pid_t thread, long address, long data) {
    return syscall(SYS_ptrace, request, (long)thread, address, data);
}

static bool transfer(long request, pid_t thread, long set, void *data, size_t bytes) {
    return tracee_request(request, thread, set, (long)&(struct iovec){data, bytes}) == 0;
}

#ifdef __x86_64__

enum { CALL_INSTRUCTION_BYTES = 2, RED_ZONE_BYTES = 128 };
#define ARGUMENTS(r)                                                                               \
    { &(r)->rdi, &(r)->rsi, &(r)->rdx, &(r)->r10, &(r)->r8, &(r)->r9 }
#define RUNNING_NUMBER orig_rax
#define NEXT_NUMBER rax
#define RESULT rax
#define STACK rsp
#define INSTRUCTION rip

static void set_running_number(pid_t thread, Registers *registers, long number) {
    (void)thread;
    registers->orig_rax = (unsigned long)number;
}

#else

enum { CALL_INSTRUCTION_BYTES = 4, RED_ZONE_BYTES = 0, SYSTEM_CALL_REGISTER_SET = 0x404 };
#define ARGUMENTS(r)                                                                               \
    { (r)->regs, (r)->regs + 1, (r)->regs + 2, (r)->regs + 3, (r)->regs + 4, (r)->regs + 5 }
#define RUNNING_NUMBER regs[8]
#define NEXT_NUMBER regs[8]
#define RESULT regs[0]
#define STACK sp
#define INSTRUCTION pc

static void set_running_number(pid_t thread, Registers *registers, long number) {
    (void)registers;
    transfer(PTRACE_SETREGSET, thread, SYSTEM_CALL_REGISTER_SET, &(int){(int)number}, sizeof(int));
}

#endif

typedef __typeof__(((Registers *)NULL)->STACK) Word;

bool tracee_get_registers(pid_t thread, Registers *registers) {
    return transfer(PTRACE_GETREGSET, thread, NT_PRSTATUS, registers, sizeof *registers);
}

static void set_registers(pid_t thread, Registers *registers) {
    transfer(PTRACE_SETREGSET, thread, NT_PRSTATUS, registers, sizeof *registers);
}

SystemCall registers_call(const Registers *registers) {
    const Word *arguments[] = ARGUMENTS(registers);
    SystemCall call = {.number = (long)registers->RUNNING_NUMBER};
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        call.arguments[i] = (long)*arguments[i];
    return call;
}

long registers_result(const Registers *registers) {
    return (long)registers->RESULT;
}

long registers_free_stack(const Registers *registers) {
    return (long)registers->STACK - RED_ZONE_BYTES;
}

static void set_arguments(Registers *registers, const SystemCall *call) {
    Word *arguments[] = ARGUMENTS(registers);
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        *arguments[i] = (Word)call->arguments[i];
}

void tracee_replace_call(pid_t thread, Registers registers, const SystemCall *call) {
    set_arguments(&registers, call);
    set_running_number(thread, &registers, call->number);
    set_registers(thread, &registers);
}

void tracee_add_call(pid_t thread, Registers registers, const SystemCall *call) {
    set_arguments(&registers, call);
    registers.NEXT_NUMBER = (Word)call->number;
    registers.INSTRUCTION -= CALL_INSTRUCTION_BYTES;
    set_registers(thread, &registers);
}

void tracee_return(pid_t thread, Registers registers, long result) {
    registers.RESULT = (Word)result;
    set_registers(thread, &registers);
}

/* Memory moves in aligned words, which never reach into a page that is not there. Faster ways need
 * a permission that some systems give only for the first process. */
static bool copy_words(pid_t thread, long address, char *data, size_t bytes, bool writes) {
    while (bytes > 0) {
        long word = 0;
        size_t offset = (size_t)address % sizeof word, part = sizeof word - offset;
        part = part < bytes ? part : bytes;
        if (tracee_request(PTRACE_PEEKDATA, thread, address - (long)offset, (long)&word) != 0)
            return false;
        char *in_word = (char *)&word + offset;
        memcpy(writes ? in_word : data, writes ? data : in_word, part);
        if (writes && tracee_request(PTRACE_POKEDATA, thread, address - (long)offset, word) != 0)
            return false;
        data += part;
        address += (long)part;
        bytes -= part;
    }
    return true;
}

bool tracee_read(pid_t thread, long address, void *data, size_t bytes) {
    return copy_words(thread, address, data, bytes, false);
}

bool tracee_write(pid_t thread, long address, const void *data, size_t bytes) {
    return copy_words(thread, address, (char *)data, bytes, true);
}

int tracee_read_path(pid_t thread, long address, Path *path) {
    size_t part = sizeof(long) - (size_t)address % sizeof(long);
    for (size_t done = 0; done + part <= sizeof path->text; done += part, part = sizeof(long)) {
        if (!tracee_read(thread, address + (long)done, path->text + done, part))
            return EFAULT;
        if (memchr(path->text + done, '\0', part))
            return 0;
    }
    return ENAMETOOLONG;
}

ShortString tracee_link(pid_t thread, int descriptor) {
    return descriptor == AT_FDCWD ? short_string("/proc/%d/cwd", thread)
                                  : short_string("/proc/%d/fd/%d", thread, descriptor);
}

static long descriptor_field(pid_t thread, int descriptor, const char *key, int base) {
    ShortString file = short_string("/proc/%d/fdinfo/%d", thread, descriptor);
    return strtol(file_value(file.text, key).text, NULL, base);
}

int tracee_flags(pid_t thread, int descriptor) {
    return (int)descriptor_field(thread, descriptor, "flags", 8);
}

long tracee_position(pid_t thread, int descriptor) {
    return descriptor_field(thread, descriptor, "pos", 10);
}

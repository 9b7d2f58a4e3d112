/* This folder is linked into the user's program, so every name that it exports starts with be_. */
#ifndef TRY_PROGRAM_RUNTIME_FINDINGS_H
#define TRY_PROGRAM_RUNTIME_FINDINGS_H

#include "../exchange.h"

#include <stddef.h>

/* Without `try`, it is a private one that orders a run on the CPU. */
extern Exchange *be_exchange;
void be_exchange_open(void);

/* Where the code at this address lies in the executable file; 0 if it is a library's. */
uint64_t be_file_address(const void *code);
/* Zeroed memory that is never freed, and costs nothing until it is used. NULL if there is none. */
void *be_map(size_t bytes);

/* Any thread may call it. A loop that has several reasons gets as many as there is room for. */
void be_note(LoopFindings *loop, LoopOutcome outcome, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Both end the program at once. The second is for a cause that is no loop's. */
extern void (*be_on_quit)(void); /* if it is set, it comes first, and need not return */
_Noreturn void be_quit(void);
_Noreturn void be_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

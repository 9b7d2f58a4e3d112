/* Errors travel up to main, gathering context on the way. Only main exits. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_GPU = 3,
    EXIT_STOPPED = 85,
} ExitStatus;

typedef struct {
    ExitStatus status;
    char message[1024];
} Error;

void error_set(Error *error, ExitStatus status, const char *format, ...) PRINTF_LIKE(3);
/* Puts "context: " before the message. */
void error_add_context(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* These are false, so that a function can `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_add_context(__VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, EXIT_FAILED, "out of memory")

/* For functions that return NULL, or the cause of their failure: passes such a cause on. */
#define RETURN_IF_FAILED(call)                                                                     \
    do {                                                                                           \
        const char *cause_of_failure = (call);                                                     \
        if (cause_of_failure)                                                                      \
            return cause_of_failure;                                                               \
    } while (0)

#endif

#include "error.h"

#include "text.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void error_add_context(Error *error, const char *format, ...) {
    const Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    APPEND(error->message, ": %s", cause.message);
}

/* Whether a file is one function to try, or a whole program's source. */
#ifndef TRY_FORM_H
#define TRY_FORM_H

#include <stdbool.h>

typedef enum {
    SOURCE_OF_PROGRAM,
    SOURCE_MARKED,      /* it has a #pragma breakeven */
    SOURCE_WITHOUT_MAIN /* C that cannot be a program alone. A header may hold its pragma. */
} SourceForm;

SourceForm form_of_source(const char *path);

#endif

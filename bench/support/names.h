/* Keeps users' names as text in files' names and in commands. */
#ifndef SUPPORT_NAMES_H
#define SUPPORT_NAMES_H

#include "text.h"

/* A name begins with a letter, a digit or _, goes on with those or `marks`, and fits a ShortString.
 */
bool name_check(const char *what, const char *name, const char *marks, Error *error);
/* "Tesla T4" becomes tesla-t4. */
ShortString name_for_files(const char *label);
void name_print_for_shell(FILE *out, const char *text);

#endif

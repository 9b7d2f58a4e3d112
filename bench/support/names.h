/* Keeps names and paths as text. A shell can quote anything; the schedulers' own syntaxes cannot,
 * so what they would misread is refused. */
#ifndef SUPPORT_NAMES_H
#define SUPPORT_NAMES_H

#include "text.h"

/* A name begins with a letter, a digit or _, goes on with those or `marks`, and fits a ShortString.
 */
bool name_check(const char *what, const char *name, const char *marks, Error *error);
/* A path has no control character and none of `forbidden`, and does not end with a space. */
bool name_check_path(const char *path, const char *forbidden, Error *error);
/* "Tesla T4" becomes tesla-t4. */
ShortString name_for_files(const char *label);
void name_print_for_shell(FILE *out, const char *text);

#endif

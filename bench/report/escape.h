/* Text and numbers as JSON and HTML need them, so that a user's text stays text. */
#ifndef REPORT_ESCAPE_H
#define REPORT_ESCAPE_H

#include "support/text.h"

/* As a script would read it; empty if it is not finite. */
ShortString number_text(double number);
void json_print_text(FILE *out, const char *text);
void json_print_number(FILE *out, double number);
void html_print_text(FILE *out, const char *text);
/* A bar of that class, as a share of the room it has. One that needs more ends in a point. */
void html_print_bar(FILE *out, const char *class, double share);

#endif

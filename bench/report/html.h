/* The parts of a page that needs no other file. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "plot.h"
#include "table.h"

typedef struct {
    FILE *out;
    const char *path;
    const Gallery *gallery; /* NULL if there are no plots */
    Error *error;
    bool failed;
} Page;

bool html_open(Page *page, const char *path, const char *title, const Gallery *gallery,
               Error *error);
/* The text is escaped, and what stands around it is not. */
void html_element(const Page *page, const char *opening, const char *text, const char *closing);
/* The same for a sentence, in which a command stands between backticks. */
void html_sentence(const Page *page, const char *opening, const char *text, const char *closing);
/* Frees the table. One without rows is left out. */
void html_table(Page *page, Table table);
/* The same, under a heading of that level. */
void html_table_under(Page *page, int level, const char *heading, Table table);
/* The same, after a paragraph that defines its terms. That may be NULL. */
void html_table_explained(Page *page, int level, const char *heading, const char *explanation,
                          Table table);
/* A claim's figures; or else a subject's; or with neither, those that have neither. */
void html_figures(Page *page, const char *claim, const void *subject);
bool html_close(Page *page);

#endif

/* A whole program's answer, as a page to pass on. */
#ifndef TRY_PROGRAM_REPORT_PAGE_H
#define TRY_PROGRAM_REPORT_PAGE_H

#include "sentences.h"

bool program_write_page(const char *path, const ProgramAnswer *answer, Error *error);

#endif

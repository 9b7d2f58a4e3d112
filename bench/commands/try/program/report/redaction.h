/* A report is passed on, so it names no folder of this machine and none of the program's arguments.
 */
#ifndef TRY_PROGRAM_REPORT_REDACTION_H
#define TRY_PROGRAM_REPORT_REDACTION_H

#include "commands/try/program/measure/findings.h"

/* The arguments end with NULL. */
void findings_redact(Findings *findings, const char *const *arguments);

#endif

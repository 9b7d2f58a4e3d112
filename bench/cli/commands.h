#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "analysis/analysis.h"
#include "options.h"

bool command_run(const Options *options, Error *error);
bool command_ask(const Options *options, Error *error);
bool command_report(const Options *options, Error *error);
bool command_claims(const Options *options, Error *error);
bool command_compare(const Options *options, Error *error);
bool command_info(const Options *options, Error *error);
bool command_list(const Options *options, Error *error);
bool command_check(const Options *options, Error *error);

bool command_jobs(const Options *options, Error *error);

bool command_estimate(const Options *options, Error *error);
bool command_new(const Options *options, Error *error);

/* Prints an estimate for each curve that has the CPU alone: with a table, and else on stderr. */
bool estimate_missing_gpu(const Options *options, const Analysis *measured, Error *error);
/* Prints a folder's verdicts and warnings, and writes its report into `out`. */
bool present_folder(const char *folder, const char *out, Format format, Error *error);

#endif

#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "analysis/analysis.h"
#include "options.h"

bool command_run(const Options *options, Error *error);
bool command_ask(const Options *options, Error *error);
bool command_try(const Options *options, Error *error);
bool command_watch(const Options *options, Error *error);
bool command_report(const Options *options, Error *error);
bool command_claims(const Options *options, Error *error);
bool command_compare(const Options *options, Error *error);
bool command_info(const Options *options, Error *error);
bool command_list(const Options *options, Error *error);
bool command_check(const Options *options, Error *error);

bool command_jobs(const Options *options, Error *error);

bool command_estimate(const Options *options, Error *error);
bool command_new(const Options *options, Error *error);

/* Estimates the GPU's side of plug-ins' curves that have the CPU alone. It adds their rows to
 * `data`; or if that is NULL, prints them for people, beside the data if --format asks for that. */
bool estimate_missing_gpu(const Options *options, const Analysis *measured, Table *data,
                          Error *error);
/* Prints a folder's verdicts and warnings, and writes its report into `out`. */
bool present_folder(const char *folder, const char *out, const Options *options, Error *error);

/* Says where a page was written, and why it has no plots if `undrawn` is an error. */
void point_to_page(const char *folder, const char *page, const Error *undrawn);

/* For the built-in workloads. The second prints nothing if no stored results have the case. */
bool needs_measuring(const Options *options);
bool answer_from_stored(const Options *options, Error *error);
void offer_stored_answer(const Options *options);

#endif

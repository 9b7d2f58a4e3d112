/* Showing results to the user, as several commands do. */
#ifndef CLI_PRESENT_H
#define CLI_PRESENT_H

#include "core/analysis/answer.h"
#include "request.h"

/* Prints a folder's verdicts and warnings, and writes its report into `out`. */
bool present_folder(const char *folder, const char *out, const OutputOptions *options,
                    Error *error);

/* Says where a page was written, and why it has no plots if `plot_error` is an error. */
void point_to_page(const char *folder, const char *page, const Error *plot_error);

/* Estimates the GPU's side of plug-ins' curves that have the CPU alone. It adds their rows to
 * `data`; or if that is NULL, prints them for people, beside the data if --format asks for that.
 * `answer` may be NULL. */
bool estimate_missing_gpu(const Request *request, const OutputOptions *options,
                          const Analysis *measured, const Answer *answer, Table *data,
                          Error *error);

#endif

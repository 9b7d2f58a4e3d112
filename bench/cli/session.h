/* What the commands that measure share: the machine opened, the request checked, and the results
 * begun. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "sweeps.h"

typedef struct {
    Machine machine;
    Sweeps sweeps;
    Run run;
    bool is_quiet; /* about having no GPU */
} Session;

/* Opens the CPU side and reads the user's files. Close the session even if this fails. */
bool session_open(Session *session, const Request *request, Results *results, Error *error);
/* The budget: --budget, or else the default for the suite and the situation. */
double session_budget_s(const Request *request, PresetKind kind, bool has_gpu);
/* Opens the GPU and the folder. Call it once the whole request has been checked, so that a bad one
 * leaves no folder. With no folder, the results stay in memory. */
bool session_start(Session *session, const Request *request, PresetKind kind, const char *folder,
                   Error *error);
/* Says which rows of the user's table the problem uses, if not all of them once. */
void session_print_input_size(const Job *job, bool swept);
void session_close(Session *session);

/* Fails if there were any. */
bool check_no_wrong_answers(size_t wrong_answers, Error *error);

#endif

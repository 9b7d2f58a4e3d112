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
/* That of --budget, or else what the suite and the situation need. */
double session_budget_s(const Request *request, PresetKind kind, bool has_gpu);
/* Opens the GPU and the folder, which is left until the whole request has been checked. With no
 * folder, the results stay in memory. */
bool session_start(Session *session, const Request *request, PresetKind kind, const char *folder,
                   Error *error);
/* Says what a problem takes of the user's table. */
void session_print_input_size(const Job *job, bool swept);
void session_close(Session *session);

/* Fails unless there are none. */
bool check_no_wrong_answers(size_t wrong_answers, Error *error);

#endif

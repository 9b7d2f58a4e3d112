/* Reads each --input as its flags, its workloads and the model ask, and says what was read. */
#ifndef CLI_INPUT_TABLES_H
#define CLI_INPUT_TABLES_H

#include "io/models/model.h"
#include "request.h"
#include "workloads/workload.h"

/* Fills one table for each input. The model is all zero if there is none. */
bool input_tables_read(const Request *request, const Workload *const *chosen, size_t count,
                       const Model *model, BeTable *tables, Error *error);

#endif

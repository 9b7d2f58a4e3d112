/* CSV as a table of numbers, without its titles, names and index columns. */
#ifndef INPUTS_SHEET_H
#define INPUTS_SHEET_H

#include "account.h"

bool sheet_read(Csv *csv, const InputChoices *choices, BeTable *table, Account *account,
                Error *error);

#endif
